package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.NodePage.BEFORE_TAIL;
import static dev.shardleaf.btree.internal.NodePage.HEAD_BYTES;
import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.row.Bytes;

/**
 * The second half of a search in a node: among the keys whose heads tie with that of the one sought. Most often there is one. Where there are
 * many, their fingerprints spare a search for a key that is present from reading all their tails. Safe on a torn page.
 */
final class Ties {
    static final int NONE = -1;

    /** The tails of up to so many keys are fetched together. */
    private static final int MAX_FETCHED = 32;

    private Ties() {}

    /** Returns whether the slot after this one ties with it. */
    static boolean goOn(long page, int pageBytes, int slot) {
        return slot + 1 < NodePage.count(page, pageBytes)
                && tie(NodePage.head(page, slot), NodePage.head(page, slot + 1));
    }

    /** Returns the slot that is likely to have a key, given its {@linkplain NodeSearch#firstTie first tie}, or {@link #NONE}. Few keys equal a separator, so an inner node has none. */
    static int likely(long page, int pageBytes, int first, byte[] key, int offset, int length) {
        if (first < 0 || !NodePage.isLeaf(page)) {
            return NONE;
        }
        return goOn(page, pageBytes, first) ? firstWithFingerprint(page, pageBytes, first, key, offset, length) : first;
    }

    /** Returns the key's slot or the complement of the one that it would get, given its first tie and its likely slot. */
    static int resolve(long page, int pageBytes, int first, int likely, byte[] key, int offset, int length) {
        if (first < 0) {
            return first;
        }
        int skip = Math.min(NodePage.prefixLength(page, pageBytes), length);
        int order = likely == NONE ? 1 : compare(page, pageBytes, likely, key, offset + skip, length - skip);
        if (order == 0) {
            return likely;
        }
        int from = order < 0 ? first : Math.max(first, likely + 1);
        int to = order < 0 ? likely : end(page, pageBytes, first);
        return search(page, pageBytes, from, to, key, offset + skip, length - skip);
    }

    /** Has the prefetcher load the tails that a search among the ties will compare. */
    static void prefetchTails(long page, int pageBytes, int first, Prefetcher lines) {
        for (int slot = Math.min(end(page, pageBytes, first), first + MAX_FETCHED) - 1; slot >= first; slot--) {
            lines.add(page, tailOf(page, pageBytes, slot));
        }
    }

    /** Returns where a slot's tail starts, within the page. Without a tail, that is in the header. */
    static int tailOf(long page, int pageBytes, int slot) {
        return Math.min(NodePage.ref(page, slot), pageBytes - 1);
    }

    /** Returns where a slot's tail ends if its key is of this length, within the page. */
    static int endOfTail(long page, int pageBytes, int slot, int keyLength) {
        int suffixLength = Math.max(HEAD_BYTES, keyLength - NodePage.prefixLength(page, pageBytes));
        return Math.min(NodePage.tailOffset(NodePage.ref(page, slot)) + suffixLength - BEFORE_TAIL, pageBytes) - 1;
    }

    /** Compares a word at a time, from a byte of the key on. The last word ends where the bytes do, and what it has of those before is shifted out. */
    static int compareTail(long page, int tailOffset, int from, byte[] key, int offset, int length) {
        for (int done = from; done < length; done += Long.BYTES) {
            int at = Math.min(done, length - Long.BYTES);
            long word = Bytes.getLongBigEndian(key, offset + at) << (Byte.SIZE * (done - at));
            long stored = MEMORY.getLongBigEndian(page, tailOffset + at - from) << (Byte.SIZE * (done - at));
            if (word != stored) {
                return Long.compareUnsigned(word, stored);
            }
        }
        return 0;
    }

    private static boolean tie(long head, long other) {
        return (head ^ other) >>> Byte.SIZE == 0;
    }

    private static int firstWithFingerprint(long page, int pageBytes, int first, byte[] key, int offset, int length) {
        int skip = Math.min(NodePage.prefixLength(page, pageBytes), length);
        long wanted = NodePage.storedHeadOf(key, offset + skip, length - skip);
        Object base = MEMORY.baseOf(page);
        for (int slot = first, count = NodePage.count(page, pageBytes); slot < count; slot++) {
            long head = NodePage.head(base, page, slot);
            if (head == wanted) {
                return slot;
            } else if (!tie(head, wanted)) {
                break;
            }
        }
        return NONE;
    }

    /** Returns where the ties of a slot end, by steps that double and then halve. */
    private static int end(long page, int pageBytes, int first) {
        int count = NodePage.count(page, pageBytes);
        Object base = MEMORY.baseOf(page);
        long head = NodePage.head(base, page, first);
        int last = first;
        int step = 1;
        for (; last + step < count && tie(head, NodePage.head(base, page, last + step)); step *= 2) {
            last += step;
        }
        for (step /= 2; step > 0; step /= 2) {
            last += last + step < count && tie(head, NodePage.head(base, page, last + step)) ? step : 0;
        }
        return last + 1;
    }

    private static int search(long page, int pageBytes, int from, int to, byte[] suffix, int offset, int length) {
        if (to - from > 1 && to - from <= MAX_FETCHED && NodePage.isLeaf(page)) {
            for (int slot = from; slot < to; slot++) {
                Prefetcher.touch(page, tailOf(page, pageBytes, slot));
            }
        }
        int low = from;
        int high = to - 1;
        while (low <= high) {
            int slot = (low + high) >>> 1;
            int order = compare(page, pageBytes, slot, suffix, offset, length);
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

    private static int compare(long page, int pageBytes, int slot, byte[] suffix, int offset, int length) {
        int ref = NodePage.ref(page, slot);
        int storedLength = NodePage.suffixLength(page, ref, pageBytes);
        int order = storedLength <= HEAD_BYTES
                ? Long.compare(NodePage.headOf(suffix, offset, length), NodePage.head(page, slot))
                : compareTail(
                        page, NodePage.tailOffset(ref), BEFORE_TAIL, suffix, offset, Math.min(length, storedLength));
        return order != 0 ? order : length - storedLength;
    }
}
