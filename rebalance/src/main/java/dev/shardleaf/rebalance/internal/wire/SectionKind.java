package dev.shardleaf.rebalance.internal.wire;

/**
 * What a section says. Its values are listed in brackets; one with a question mark may be absent.
 *
 * <p>Each table's partition is sent as {@code BEGIN}, any number of {@code ROWS}, and {@code END}. Changes may come
 * anywhere after {@code BEGIN}, and after {@code END} too if the demander follows. The {@code END} sections of one
 * partition number come together for all tables, as do its {@code SEALED} sections. A partition that the demander
 * already holds may first get one or two rounds of {@code COMPARE}. It is then either copied in every table, or sent as
 * {@code PATCH}, a commit and {@code END} in every table.
 *
 * <p>A <i>position</i> is the source partition's count of changes as of that section. An <i>id bound</i> is greater
 * than every key that {@code append} has generated for the partition or is about to; 0 says nothing. The supplier sends
 * a new bound before the rows that it covers, even if the copy has not reached them. The demander keeps the greatest
 * bound, and generates ids from there once it owns the partition.
 *
 * <p>A commit may span frames, with sections of other tables and partitions in between. All its {@code COMMIT_BEGIN}
 * sections come before any of its {@code COMMIT_END} sections. The demander holds back the changes that have the same
 * commit id and partition number, at most 256 MiB of rows, and applies them together after the last end.
 */
public enum SectionKind {
    /** Supply: forget what was supplied of this partition; a copy follows. [position, rows to expect, id bound?] */
    BEGIN(1, 2),
    /** Supply: the partition's next rows. A tree's keys ascend as unsigned bytes; a hash table's have any order. */
    ROWS(2, 0),
    /**
     * Supply: puts and removals of keys that the copy has passed, in the order in which they happened. There may be
     * none. A range removal is sent as the removals of its keys. [position, id bound?]
     */
    CHANGES(3, 1),
    /** Supply: remove every row. [position] */
    CLEAR(4, 1),
    /**
     * Supply: in place of BEGIN and ROWS. The next commit, whose id is 0, makes the demander's rows equal to the
     * source's. [position, rows, id bound?]
     */
    PATCH(5, 2),
    /** Supply: the copy is complete. [position, rows, id bound?] */
    END(6, 2),
    /** Supply: the source takes no more writes. [position, rows, digest] */
    SEALED(7, 3),
    /** Supply: every change made before that SYNC arrived lies before this section. [its mark] */
    SYNCED(8, 1),
    /** Supply: the changes to this table and partition, up to their COMMIT_END, belong to one commit. [its id] */
    COMMIT_BEGIN(9, 1),
    /** Supply: this table's part of the commit is complete. */
    COMMIT_END(10, 0),
    /**
     * Supply: the source has this lineage from the next position on. It comes before BEGIN or PATCH, and whenever it
     * changes. [its words]
     */
    LINEAGE(11, 0),
    /** Supply: answer with a SKETCH of the rows that are held. It comes for every table. [cells, two words of a key] */
    COMPARE(12, 3),
    /**
     * Supply: this partition cannot be supplied any further, and the demander releases it. [a UTF-8 text, padded with
     * spaces]
     */
    FAILED(13, 1),
    /**
     * Supply: the answer to a RELEASE. The demander ignores the partition until this arrives, and may then demand it
     * again.
     */
    RELEASED(14, 0),
    /**
     * Supply: the table's properties have changed. Each is a row, with its name as the key, and both name and value in
     * UTF-8. The partition is 0.
     */
    PROPERTIES(15, 0),

    /**
     * Request: describes the demander's complete rows, ahead of their DEMAND. [position, rows or -1 if the demander
     * takes no patch, lineage]
     */
    HELD(32, 2),
    /** Request: supply this partition of every table. */
    DEMAND(33, 0),
    /**
     * Request: seal this partition of every table. Only a following demander sends it, after END. [two words of the
     * digests' key]
     */
    SEAL(34, 2),
    /** Request: the demander saw SEALED, found a difference, and will not own the partition. */
    UNSEAL(35, 0),
    /** Request: send no more of this partition. If it is sealed, it stays sealed. */
    RELEASE(36, 0),
    /** Request: answer with SYNCED. [mark] */
    SYNC(37, 1),
    /** Request: the next words of a table's sketch. */
    SKETCH(38, 0),
    /** Request: the sketches of every table are whole. */
    SKETCHED(39, 0),

    /** Acknowledgement: a complete copy, with no refused rows, has applied this much. [position] */
    POSITION(64, 1);

    private static final SectionKind[] ALL = values();

    final int code;
    final int minValues;

    SectionKind(int code, int minValues) {
        this.code = code;
        this.minValues = minValues;
    }

    static SectionKind of(int code) {
        for (SectionKind kind : ALL) {
            if (kind.code == code) {
                return kind;
            }
        }
        throw WireException.violation("a section has the unknown kind " + code);
    }
}
