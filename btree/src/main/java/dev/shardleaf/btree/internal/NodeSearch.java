package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.NodePage.HEAD_BYTES;
import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.row.Bytes;

/**
 * Finds a key in a node. Safe on a torn page, where the answer is garbage within range.
 *
 * <p>A binary search of a cold node would miss the cache six times, one after another. So the search starts where the
 * key's head would be if heads were spread evenly, and compares it with a head in each of seven cache lines there. Those
 * misses overlap, and no branch depends on any one of them. For random or sequential keys that finds the line. Where keys
 * are skewed, what is left is cut in eight the same way, once or twice more.
 */
final class NodeSearch {
    static final int ENTRIES_PER_CACHE_LINE = 4;

    /** How many heads are compared at once, which cuts a range of slots in eight. */
    static final int WINDOW_LINES = 7;

    /** For random keys in a 4 KiB node, 19 searches in 20 end within these entries round the guess. */
    private static final int WINDOW = WINDOW_LINES * ENTRIES_PER_CACHE_LINE;

    private NodeSearch() {}

    /** Returns the key's slot or, if it is absent, the complement of the slot that it would get. */
    static int search(long page, int pageBytes, byte[] key, int offset, int length) {
        int count = NodePage.count(page, pageBytes);
        int prefixLength = NodePage.prefixLength(page, pageBytes);
        int order = comparePrefix(page, pageBytes, prefixLength, key, offset, length);
        if (order != 0 || count == 0) {
            return order > 0 ? ~count : ~0;
        }
        int suffixOffset = offset + prefixLength;
        int suffixLength = length - prefixLength;
        long head = NodePage.headOf(key, suffixOffset, suffixLength);
        int slot = firstHeadNotBelow(page, count, head);
        if (slot == count || NodePage.head(page, slot) != head) {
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
        return comparePrefix(page, pageBytes, NodePage.prefixLength(page, pageBytes), key, offset, length) == 0;
    }

    /** Returns where the {@link #WINDOW_LINES} that a search reads first begin. They lie within the page. */
    static int likelyOffset(long page, int pageBytes, byte[] key, int offset, int length) {
        int skip = Math.min(NodePage.prefixLength(page, pageBytes), length);
        return NodePage.entryOffset(
                window(page, NodePage.count(page, pageBytes), NodePage.headOf(key, offset + skip, length - skip)));
    }

    /** Returns the first slot of the window, which starts a cache line. */
    private static int window(long page, int count, long head) {
        long low = NodePage.lowHead(page) >> 1; // Halved, so that differences cannot overflow.
        float share = (float) ((head >> 1) - low) / ((float) ((NodePage.highHead(page) >> 1) - low) + 1);
        int first = Math.min((int) (share * count - WINDOW / 2), count - WINDOW);
        return Math.max(0, first) & -ENTRIES_PER_CACHE_LINE;
    }

    private static int firstHeadNotBelow(long page, int count, long head) {
        // The answer is from low to high, both included. Each round leaves one of the eight gaps round its seven heads.
        int low = 0;
        int high = count;
        int stride = count >= WINDOW ? ENTRIES_PER_CACHE_LINE : (count + 1) / (WINDOW_LINES + 1);
        int first = (count >= WINDOW ? window(page, count, head) : 0) + stride - 1;
        while (stride > 0) {
            int below = countBelow(page, first, stride, head);
            int firstNotBelow = first + below * stride;
            low = below == 0 ? low : firstNotBelow - stride + 1;
            high = below == WINDOW_LINES ? high : firstNotBelow;
            stride = (high - low + 1) / (WINDOW_LINES + 1);
            first = low + stride - 1;
        }
        int answer = low;
        for (int slot = low; slot < high; slot++) {
            answer -= belowMask(NodePage.head(page, slot), head);
        }
        return answer;
    }

    private static int countBelow(long page, int firstSlot, int stride, long head) {
        int below = 0;
        for (int i = 0; i < WINDOW_LINES; i++) {
            below -= belowMask(NodePage.head(page, firstSlot + i * stride), head);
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
        long head = NodePage.head(page, first);
        int low = first;
        int high = count - 1;
        for (int slot = first; low <= high; slot = (low + high) >>> 1) {
            int order =
                    NodePage.head(page, slot) != head ? -1 : compareTail(page, pageBytes, slot, key, offset, length);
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
        int ref = NodePage.ref(page, slot);
        int suffixLength = NodePage.suffixLength(page, ref, pageBytes);
        int order = compareAfterHead(page, NodePage.tailOffset(ref), key, offset, Math.min(length, suffixLength));
        return order != 0 ? order : length - suffixLength;
    }

    /** Returns 0 if the key starts with the prefix, and otherwise its order against every key of the node. */
    private static int comparePrefix(long page, int pageBytes, int prefixLength, byte[] key, int offset, int length) {
        if (prefixLength == 0) {
            return 0;
        }
        int shared = Math.min(length, prefixLength);
        int order = Long.compare(NodePage.headOf(key, offset, shared), NodePage.prefixHead(page));
        if (order == 0) {
            order = compareAfterHead(page, pageBytes - NodePage.prefixBytes(prefixLength), key, offset, shared);
        }
        return order != 0 ? order : shared - prefixLength;
    }

    private static int compareAfterHead(long page, int tailOffset, byte[] key, int offset, int length) {
        int i = HEAD_BYTES;
        for (; i <= length - Long.BYTES; i += Long.BYTES) {
            long word = Bytes.getLongBigEndian(key, offset + i);
            long stored = MEMORY.getLongBigEndian(page, tailOffset + i - HEAD_BYTES);
            if (word != stored) {
                return Long.compareUnsigned(word, stored);
            }
        }
        for (; i < length; i++) {
            int order = (key[offset + i] & 0xFF) - MEMORY.getUnsignedByte(page, tailOffset + i - HEAD_BYTES);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
