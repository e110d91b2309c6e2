package dev.shardleaf.internal.policy;

/**
 * What is known of one key, in an int. 0 is an empty cell.
 *
 * <pre>
 * bit 31     15         14       11          0
 *     | tag | resident | reuses | last tick |
 * </pre>
 *
 * The tag is a 1, followed by the bits of the key's hash that come after its bucket's number. A table that doubles uses one
 * of them up, and the key's next use restores it. So a table grows without knowing its keys, as InfiniFilter does (Dayan
 * et al., 2023).
 */
final class Cell {
    static final int EMPTY = 0;
    static final int MAX_REUSES = 7;
    static final int MAX_AGE = (1 << 12) - 1;

    /** A tag with fewer bits than this would match too many keys. */
    static final int LEAST_TAG = 1 << 6;

    private static final int REUSES_SHIFT = 12;
    private static final int RESIDENT = 1 << 15;
    private static final int TAG_SHIFT = 16;
    private static final int FULL_TAG = 1 << 15;

    private Cell() {}

    /** Returns the cell of a row that is used now. {@code hashBits} is what the bucket's number has left of its hash. */
    static int used(long hashBits, int reuses, int tick) {
        return (fullTag(hashBits) << TAG_SHIFT) | RESIDENT | (reuses << REUSES_SHIFT) | (tick & MAX_AGE);
    }

    static boolean matches(int cell, long hashBits) {
        int tag = tag(cell);
        int difference = tag ^ (int) hashBits;
        // No tag is so short as to lack the low bits, which rule out nearly all cells.
        return (difference & (LEAST_TAG - 1)) == 0 && (difference & (Integer.highestOneBit(tag) - 1)) == 0 && tag != 0;
    }

    static int tag(int cell) {
        return cell >>> TAG_SHIFT;
    }

    /** Returns the cell with another tag, which may be longer than fits. */
    static int withTag(int cell, long tag) {
        return (tag < FULL_TAG ? (int) tag : fullTag(tag)) << TAG_SHIFT | (cell & ((1 << TAG_SHIFT) - 1));
    }

    static boolean isResident(int cell) {
        return (cell & RESIDENT) != 0;
    }

    /** Returns the cell of a key whose row is gone. It is kept, to learn whether that was a mistake. */
    static int ghost(int cell) {
        return cell & ~RESIDENT;
    }

    static int reuses(int cell) {
        return (cell >>> REUSES_SHIFT) & MAX_REUSES;
    }

    /** Returns the ticks since the last use. */
    static int age(int cell, int tick) {
        return (tick - cell) & MAX_AGE;
    }

    private static int fullTag(long hashBits) {
        return FULL_TAG | ((int) hashBits & (FULL_TAG - 1));
    }
}
