package dev.shardleaf.rebalance.internal.wire;

/** What a section says. Its values are listed in brackets; one with a question mark may be absent. */
public enum SectionKind {
    /** Supply: forget what was supplied of this partition; a copy follows. [position, rows to expect, id bound?] */
    BEGIN(1, 2),
    /** Supply: the partition's next rows, in its order. */
    ROWS(2, 0),
    /** Supply: puts and removals of keys that the copy has passed, as they happened. [position, id bound?] */
    CHANGES(3, 1),
    /** Supply: remove every row. [position] */
    CLEAR(4, 1),
    /** Supply: in place of BEGIN, when the demander already holds these very rows. [position, rows, id bound?] */
    MATCH(5, 2),
    /** Supply: the copy is complete. [position, rows, id bound?] */
    END(6, 2),
    /** Supply: the source takes no more writes. [position, rows, digest] */
    SEALED(7, 3),
    /** Supply: every change made before that SYNC arrived lies before this section. [its mark] */
    SYNCED(8, 1),
    /** Supply: the table's changes until its COMMIT_END are a share of one commit. [the commit's id] */
    COMMIT_BEGIN(9, 1),
    /** Supply: the share is whole. The commit is applied once all that began with its id for this partition are. */
    COMMIT_END(10, 0),

    /** Request: describes the rows that the demander holds, ahead of their DEMAND. [rows, digest] */
    HELD(32, 2),
    /** Request: supply this partition of every table. */
    DEMAND(33, 0),
    /** Request: seal this partition of every table. */
    SEAL(34, 0),
    /** Request: the demander saw SEALED, and will not own the partition. */
    UNSEAL(35, 0),
    /** Request: send no more of this partition. */
    RELEASE(36, 0),
    /** Request: answer with SYNCED. [mark] */
    SYNC(37, 1),

    /** Acknowledgement: a complete copy has applied this much. [position] */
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
