package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.NodeSearch.WINDOW_SLOTS;
import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.memory.Prefetcher;

/**
 * Guesses a key's slot in a leaf from the leaf's parent, so that all that its search reads can be asked for at once. For keys that are spread
 * evenly that is right nine times in ten. Where it has lately been wrong, as it is for most text, it asks for four times the lines, which costs
 * less than a second wait. Safe on a torn parent. One thread at a time.
 */
final class LeafGuess {

    private static final int WIDE_SLOTS = 4 * WINDOW_SLOTS;

    /** Of the last 32 guesses, so many may be wrong. */
    private static final int TOLERATED_MISSES = 7;

    private int slot = NodeSearch.NO_GUESS;

    /** A bit for each recent guess that was wrong. */
    private int misses;

    /** Returns the guess, or {@link NodeSearch#NO_GUESS}. */
    int slot() {
        return slot;
    }

    void forget() {
        slot = NodeSearch.NO_GUESS;
    }

    /** Takes the slot that the search of the leaf came to. */
    void learn(int foundSlot) {
        misses = (misses << 1) | (Math.abs(foundSlot - slot) > WINDOW_SLOTS / 3 ? 1 : 0);
    }

    /** Guesses, and asks for the leaf's header, its hints, the end of a long prefix, and the entries round the guess. */
    void touchLeaf(long parent, int pageBytes, int position, long leaf, byte[] key, int offset, int length) {
        int count = position == 0 ? 0 : NodePage.childCount(parent, position - 1);
        slot = interpolate(
                parent, pageBytes, position, count, NodeSearch.headIn(parent, pageBytes, key, offset, length));
        Object base = MEMORY.baseOf(leaf);
        Prefetcher.touch(base, leaf, 0);
        Prefetcher.touch(base, leaf, Prefetcher.LINE_BYTES);
        for (int line = NodeSearch.prefixLines(length) - 1; line >= 0; line--) {
            Prefetcher.touch(base, leaf, pageBytes - 1 - line * Prefetcher.LINE_BYTES);
        }

        int slots = Math.min(count, Integer.bitCount(misses) > TOLERATED_MISSES ? WIDE_SLOTS : WINDOW_SLOTS);
        int first = Math.max(0, Math.min(slot - slots / 2, count - slots));
        for (int from = first; from < first + slots; from += WINDOW_SLOTS) {
            Prefetcher.touch(
                    leaf, NodeSearch.windowOffset(from + WINDOW_SLOTS / 2, pageBytes), NodeSearch.WINDOW_LINES);
        }
    }

    /** Goes as far into the leaf as the head is between the two separators. */
    private static int interpolate(long parent, int pageBytes, int position, int count, long head) {
        if (position == 0 || position >= NodePage.count(parent, pageBytes)) {
            return NodeSearch.NO_GUESS;
        }
        long low = NodePage.head(parent, position - 1);
        long span = NodePage.head(parent, position) - low;
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(span) - (Short.SIZE - 1));
        int way = (int) ((head - low) >>> shift) & Short.MAX_VALUE;
        return span == 0 ? NodeSearch.NO_GUESS : way * count / (int) (span >>> shift);
    }
}
