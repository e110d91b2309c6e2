package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.NodePage.HEAD_BYTES;
import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.row.Bytes;

/**
 * Finds a key in a node. Safe on a torn page, where the answer is garbage within range.
 *
 * <p>A binary search of a cold node would miss the cache six times, one after another. So the search starts from a guess, and compares the key's
 * head with seven in a window round that. Those misses overlap, and no branch depends on any one of them. If the key lies outside, what is left
 * is cut in eight the same way, once or twice more.
 *
 * <p>The node's hints give a good guess for any keys (Müller, Benson and Leis, "B-Trees Are Back"), but only once its header has arrived. A
 * {@link LeafGuess} comes sooner.
 */
final class NodeSearch {
    static final int NO_GUESS = -1;

    static final int ENTRIES_PER_CACHE_LINE = 4;

    /** The cache lines round a guess that hold its window, in a 4 KiB node. */
    static final int WINDOW_LINES = 7;

    static final int WINDOW_SLOTS = WINDOW_LINES * ENTRIES_PER_CACHE_LINE;

    /** How many heads are compared at once, which cuts a range of slots in eight. */
    private static final int PROBES = 7;

    /** They lie within the smallest page, however long the key that is sought. */
    private static final int MAX_PREFIX_LINES = 3;

    private NodeSearch() {}

    /** Returns the key's slot or, if it is absent, the complement of the slot that it would get. */
    static int search(long page, int pageBytes, byte[] key, int offset, int length) {
        int first = firstTie(page, pageBytes, NO_GUESS, key, offset, length);
        return Ties.resolve(
                page, pageBytes, first, Ties.likely(page, pageBytes, first, key, offset, length), key, offset, length);
    }

    /** The first half of a search: returns the first slot whose head ties with the key's or, if there is none, the answer. {@link Ties} does the rest. */
    static int firstTie(long page, int pageBytes, int guess, byte[] key, int offset, int length) {
        int count = NodePage.count(page, pageBytes);
        int prefixLength = NodePage.prefixLength(page, pageBytes);
        int order = comparePrefix(page, pageBytes, prefixLength, key, offset, length);
        if (order != 0 || count == 0) {
            return order > 0 ? ~count : ~0;
        }
        long ordered = NodePage.orderedBits(page, prefixLength);
        long head = NodePage.headOf(key, offset + prefixLength, length - prefixLength) & ordered;
        Object base = MEMORY.baseOf(page);
        int slot = firstHeadNotBelow(base, page, count, guess, head);
        return slot == count || (NodePage.head(base, page, slot) & ordered) != head ? ~slot : slot;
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

    /** Guesses a key's slot from the node's hints. */
    static int guess(long page, int pageBytes, byte[] key, int offset, int length) {
        return guess(
                MEMORY.baseOf(page),
                page,
                NodePage.count(page, pageBytes),
                headIn(page, pageBytes, key, offset, length));
    }

    /** Returns where the {@link #WINDOW_LINES} round a guess begin. They lie within the page. */
    static int windowOffset(int guess, int pageBytes) {
        int slot = Math.max(0, Math.min(guess, pageBytes) - WINDOW_SLOTS / 2);
        return Math.min(NodePage.entryOffset(slot), pageBytes - WINDOW_LINES * Prefetcher.LINE_BYTES);
    }

    /** Returns how many cache lines at a node's end are worth fetching for the prefix of a key of this length. */
    static int prefixLines(int keyLength) {
        return Math.min(
                MAX_PREFIX_LINES,
                (NodePage.prefixBytes(keyLength) + Prefetcher.LINE_BYTES - 1) / Prefetcher.LINE_BYTES);
    }

    static long headIn(long page, int pageBytes, byte[] key, int offset, int length) {
        int skip = Math.min(NodePage.prefixLength(page, pageBytes), length);
        return NodePage.headOf(key, offset + skip, length - skip);
    }

    private static int guess(Object base, long page, int count, long head) {
        long half = head >> Integer.SIZE;
        int part = 3 * (isBelow(base, page, 3, half) + isBelow(base, page, 6, half) + isBelow(base, page, 9, half));
        part += isBelow(base, page, part + 1, half) + isBelow(base, page, part + 2, half);
        return (2 * part + 1) * count / (2 * NodePage.HINT_PARTS);
    }

    /** Returns 1 if a part's hint is below the high half of a head, and otherwise 0. */
    private static int isBelow(Object base, long page, int part, long half) {
        return (int) ((NodePage.hint(base, page, part) - half) >>> 63);
    }

    /** Returns the first slot of the window round a guess. */
    private static int window(int guess, int count, int stride) {
        return Math.max(0, Math.min(guess - PROBES / 2 * stride, count - 1 - (PROBES - 1) * stride));
    }

    private static int firstHeadNotBelow(Object base, long page, int count, int guess, long head) {
        int stride =
                Math.min(2 + count / 84, (count + 1) / (PROBES + 1)); // A window then spans a little more than a part.
        int first = window(guess, count, stride);
        if (guess == NO_GUESS
                || head <= NodePage.head(base, page, first)
                || head > NodePage.head(base, page, first + (PROBES - 1) * stride)) {
            first = window(guess(base, page, count, head), count, stride);
        }

        // The answer is from low to high, both included. Each round leaves one of the eight gaps round its seven heads.
        int low = 0;
        int high = count;
        while (stride > 0) {
            int below = countBelow(base, page, first, stride, head);
            int firstNotBelow = first + below * stride;
            low = below == 0 ? low : firstNotBelow - stride + 1;
            high = below == PROBES ? high : firstNotBelow;
            stride = (high - low + 1) / (PROBES + 1);
            first = low + stride - 1;
        }
        int answer = low;
        for (int slot = low; slot < high; slot++) {
            answer -= Bytes.belowMask(NodePage.head(base, page, slot), head);
        }
        return answer;
    }

    private static int countBelow(Object base, long page, int firstSlot, int stride, long head) {
        int below = 0;
        for (int i = 0; i < PROBES; i++) {
            below -= Bytes.belowMask(NodePage.head(base, page, firstSlot + i * stride), head);
        }
        return below;
    }

    /** Returns 0 if the key starts with the prefix, and otherwise its order against every key of the node. */
    private static int comparePrefix(long page, int pageBytes, int prefixLength, byte[] key, int offset, int length) {
        if (prefixLength == 0) {
            return 0;
        }
        int shared = Math.min(length, prefixLength);
        int order = Long.compare(NodePage.headOf(key, offset, shared), NodePage.prefixHead(page));
        if (order == 0) {
            order = Ties.compareTail(
                    page, pageBytes - NodePage.prefixBytes(prefixLength), HEAD_BYTES, key, offset, shared);
        }
        return order != 0 ? order : shared - prefixLength;
    }
}
