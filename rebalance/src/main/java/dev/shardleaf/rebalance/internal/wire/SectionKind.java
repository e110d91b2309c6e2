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
    /** Supply: in place of BEGIN. The next commit makes the rows that are held equal to the source's. [position, rows, id bound?] */
    PATCH(5, 2),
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
    /** Supply: the source has this lineage from the next position on. [its words] */
    LINEAGE(11, 0),
    /** Supply: answer with a SKETCH of the rows that are held. [cells, two words of a key] */
    COMPARE(12, 3),
    /** Supply: this partition cannot be supplied, or no longer. The demander releases it. [a text] */
    FAILED(13, 1),
    /** Supply: the answer to a RELEASE. Nothing of the partition follows, unless it is demanded again. */
    RELEASED(14, 0),
    /** Supply: the table's properties have changed. Each is a row, with its name as the key. */
    PROPERTIES(15, 0),

    /** Request: describes the demander's complete rows, ahead of their DEMAND. [position, rows or -1 if no patch will do, lineage] */
    HELD(32, 2),
    /** Request: supply this partition of every table. */
    DEMAND(33, 0),
    /** Request: seal this partition of every table. [two words of the digests' key] */
    SEAL(34, 2),
    /** Request: the demander saw SEALED, and will not own the partition. */
    UNSEAL(35, 0),
    /** Request: send no more of this partition. */
    RELEASE(36, 0),
    /** Request: answer with SYNCED. [mark] */
    SYNC(37, 1),
    /** Request: the next words of a table's sketch. */
    SKETCH(38, 0),
    /** Request: the sketches of every table are whole. */
    SKETCHED(39, 0),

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
