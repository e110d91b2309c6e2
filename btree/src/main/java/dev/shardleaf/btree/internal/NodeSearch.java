package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.Node.HEAD_BYTES;
import static dev.shardleaf.core.internal.Memory.MEMORY;

import dev.shardleaf.core.internal.Prefetcher;

/**
 * Finds a key in a node. Safe on a torn page, where the answer is garbage within range.
 *
 * <p>A binary search of a cold node would miss the cache six times, one after another. So the search starts where the
 * key's head would be if heads were spread evenly, and gallops from there. That is one or two misses for random or
 * sequential keys, and a few steps more than a binary search for the most skewed.
 */
final class NodeSearch {
    static final int ENTRIES_PER_CACHE_LINE = 4;

    /** How far from the guess most searches end, for random keys in a 4 KiB node. */
    private static final int REACH = 3 * ENTRIES_PER_CACHE_LINE;

    private NodeSearch() {}

    /** Returns the key's slot or, if it is absent, the complement of the slot that it would get. */
    static int search(long page, int pageBytes, byte[] key, int offset, int length) {
        int count = Node.count(page, pageBytes);
        int prefixLength = Node.prefixLength(page, pageBytes);
        int order = comparePrefix(page, pageBytes, prefixLength, key, offset, length);
        if (order != 0 || count == 0) {
            return order > 0 ? ~count : ~0;
        }
        int suffixOffset = offset + prefixLength;
        int suffixLength = length - prefixLength;
        long head = Node.headOf(key, suffixOffset, suffixLength);
        int slot = firstHeadNotBelow(page, count, head);
        if (slot == count || Node.head(page, slot) != head) {
            return ~slot;
        }
        return searchTies(page, pageBytes, slot, count, key, suffixOffset, suffixLength);
    }

    /** Returns the first slot whose key is not less than this one. */
    static int ceiling(long page, int pageBytes, byte[] key, int offset, int length) {
        int slot = search(page, pageBytes, key, offset, length);
        return slot >= 0 ? slot : ~slot;
    }

    /** Returns the position of the child that covers the key. */
    static int childPosition(long page, int pageBytes, byte[] key, int offset, int length) {
        int slot = search(page, pageBytes, key, offset, length);
        return slot >= 0 ? slot + 1 : ~slot;
    }

    static boolean hasPrefix(long page, int pageBytes, byte[] key, int offset, int length) {
        return comparePrefix(page, pageBytes, Node.prefixLength(page, pageBytes), key, offset, length) == 0;
    }

    /** Adds the cache lines where a search is likely to end. */
    static void prefetch(long page, int pageBytes, byte[] key, int offset, int length, Prefetcher lines) {
        int last = Math.max(0, Node.count(page, pageBytes) - 1);
        int skip = Math.min(Node.prefixLength(page, pageBytes), length);
        int guess = guess(page, last, Node.headOf(key, offset + skip, length - skip));
        for (int distance = -REACH; distance <= REACH; distance += ENTRIES_PER_CACHE_LINE) {
            lines.add(page, Node.entryOffset(Math.max(0, Math.min(last, guess + distance))));
        }
    }

    private static int guess(long page, int lastSlot, long head) {
        long low = Node.lowHead(page) >> 1; // Halved, so that differences cannot overflow.
        float share = (float) ((head >> 1) - low) / ((float) ((Node.highHead(page) >> 1) - low) + 1);
        return Math.max(0, Math.min(lastSlot, (int) (share * lastSlot)));
    }

    private static int firstHeadNotBelow(long page, int count, long head) {
        // The answer is in (low, high]. Widen a window round the guess until it holds the answer, then narrow it.
        int guess = guess(page, count - 1, head);
        int reach = REACH;
        int low = Math.max(-1, guess - reach);
        int high = Math.min(count, guess + reach);
        while (low >= 0 && Node.head(page, low) >= head) {
            high = low;
            low = Math.max(-1, low - (reach *= 2));
        }
        while (high < count && Node.head(page, high) < head) {
            low = high;
            high = Math.min(count, high + (reach *= 2));
        }
        while (high - low > 2 * REACH) {
            int middle = (low + high) >>> 1;
            if (Node.head(page, middle) < head) {
                low = middle;
            } else {
                high = middle;
            }
        }
        low += ENTRIES_PER_CACHE_LINE
                * countBelow(page, low + ENTRIES_PER_CACHE_LINE, high, ENTRIES_PER_CACHE_LINE, head);
        return low + 1 + countBelow(page, low + 1, Math.min(high, low + ENTRIES_PER_CACHE_LINE), 1, head);
    }

    /** Counts rather than halves: these reads do not depend on each other, so their cache misses overlap. */
    private static int countBelow(long page, int fromSlot, int toSlot, int step, long head) {
        int below = 0;
        for (int slot = fromSlot; slot < toSlot; slot += step) {
            below -= belowMask(Node.head(page, slot), head);
        }
        return below;
    }

    /** Returns all ones if {@code a < b}, without the branch that would be mispredicted half of the time. */
    private static int belowMask(long a, long b) {
        long difference = a - b;
        return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >> 63); // The sign, corrected for overflow.
    }

    /** Searches from the first of the slots that have the key's head. Most often it is the only one. */
    private static int searchTies(long page, int pageBytes, int first, int count, byte[] key, int offset, int length) {
        long head = Node.head(page, first);
        int low = first;
        int high = count - 1;
        for (int slot = first; low <= high; slot = (low + high) >>> 1) {
            int order = Node.head(page, slot) != head ? -1 : compareTail(page, pageBytes, slot, key, offset, length);
            if (order == 0) {
                return slot;
            } else if (order < 0) {
                high = slot - 1;
            } else {
                low = slot + 1;
            }
        }
        return ~low;
    }

    private static int compareTail(long page, int pageBytes, int slot, byte[] key, int offset, int length) {
        int ref = Node.ref(page, slot);
        int suffixLength = Node.suffixLength(page, ref, pageBytes);
        int order = compareAfterHead(page, Node.tailOffset(ref), key, offset, Math.min(length, suffixLength));
        return order != 0 ? order : length - suffixLength;
    }

    /** Returns 0 if the key starts with the prefix, and otherwise its order against every key of the node. */
    private static int comparePrefix(long page, int pageBytes, int prefixLength, byte[] key, int offset, int length) {
        if (prefixLength == 0) {
            return 0;
        }
        int shared = Math.min(length, prefixLength);
        int order = Long.compare(Node.headOf(key, offset, shared), Node.prefixHead(page));
        if (order == 0) {
            order = compareAfterHead(page, pageBytes - Node.prefixBytes(prefixLength), key, offset, shared);
        }
        return order != 0 ? order : shared - prefixLength;
    }

    private static int compareAfterHead(long page, int tailOffset, byte[] key, int offset, int length) {
        for (int i = HEAD_BYTES; i < length; i++) {
            int order = (key[offset + i] & 0xFF) - MEMORY.getUnsignedByte(page, tailOffset + i - HEAD_BYTES);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
