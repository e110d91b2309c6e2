package dev.shardleaf.internal.bulk;


/**
 * What a load keeps of one partition's rows in order to index them. Many threads may add and presort at once. The other
 * steps come in order, each on any one thread, while the partition is held.
 */
interface Stage {
    /** Takes a settled row, and the one that it replaces or {@code Link.NONE}. */
    interface RowAction {
        void accept(long previousLink, long link);
    }

    /** Takes a range of a batch, whose rows have been created. */
    void add(Arrivals batch, int from, int to);

    /** Returns how many rows were added, until the commit begins. */
    long size();

    /** Returns the pages in use, until the commit begins. */
    long pageCount();

    /** Does some of the sorting that needs no hold on the partition, or returns false if none is left. */
    default boolean presort(Scratch scratch) {
        return false;
    }

    /** Picks one row for each key, frees the others, and finds out which keys the partition has. It changes no partition. */
    void settle(HeldPartition partition, Repeats repeats, Scratch scratch);

    long settledRows();

    /** Shows the rows of keys that the partition lacks, in the index's order. */
    void forEachAdded(Scratch scratch, RowAction action);

    /** Shows the other rows, in the index's order. */
    void forEachReplacing(Scratch scratch, RowAction action);

    /** Enters the rows, which the partition has adopted. Unless it is watched, the added ones cannot be shown again. */
    void apply(HeldPartition partition, Scratch scratch);

    /** Takes back as much as was applied, and frees the rows. It needs no page. */
    void undo(HeldPartition partition, Scratch scratch);
}
