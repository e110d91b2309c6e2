package dev.shardleaf.internal.bulk;

/**
 * The index entries of one partition's loaded rows, kept aside until the commit. Many threads may {@link #add} and
 * {@link #presort} at once. The other steps run one after another, while the commit holds the partition exclusively.
 */
interface IndexStage {
    /** Takes the link of the row that is replaced, or {@code Link.NONE}, and the link of the loaded row. */
    interface RowAction {
        void accept(long previousLink, long link);
    }

    /** Adds entries for a range of a batch, whose rows are stored and have their links. */
    void add(InputBatch batch, int from, int to);

    /** Returns how many rows were added, until the commit begins. */
    long size();

    /** Returns the pages in use, until the commit begins. */
    long pageCount();

    /** Does some of the sorting that needs no lock on the partition, or returns false if none is left. */
    default boolean presort(CommitScratch scratch) {
        return false;
    }

    /** Picks one row for each key, frees the others, and finds out which keys the partition has. It changes no partition. */
    void settle(HeldPartition partition, Repeats repeats, CommitScratch scratch);

    long settledRows();

    /** Visits the rows whose keys are new to the partition, in the index's order. */
    void forEachAdded(CommitScratch scratch, RowAction action);

    /** Visits the rows that replace stored ones, in the index's order. */
    void forEachReplacing(CommitScratch scratch, RowAction action);

    /**
     * Indexes the rows, whose pages the partition has adopted. Afterwards {@link #forEachAdded} works only if the
     * partition is watched.
     */
    void apply(HeldPartition partition, CommitScratch scratch);

    /** Takes back as much as was applied, and frees the rows. It needs no page. */
    void undo(HeldPartition partition, CommitScratch scratch);
}
