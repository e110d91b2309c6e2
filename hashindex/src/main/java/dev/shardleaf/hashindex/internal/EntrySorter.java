package dev.shardleaf.hashindex.internal;

import java.util.Arrays;

/**
 * Sorts an {@link EntryQueue} of any length by hash. It splits the queue by the hashes' first bits until a piece fits
 * the processor's cache, and sorts that on the heap. Reusable, for one thread at a time.
 */
public final class EntrySorter {
    /** With pages of the default size, this is 32,384 entries. */
    private static final int PAGES_PER_PIECE = 128;

    /** Limits the pieces of one split, because each leaves a page part-filled. */
    private static final int MAX_SPLIT_BITS = 6;

    private static final int MAX_DIGIT_BITS = 15;

    private long[] heads = {};
    private long[] tails = {};
    private long[] sortedHeads = {};
    private long[] sortedTails = {};
    private int[] starts = {};

    /** Empties the queue into the settler, in order. The pieces take their pages from the queue's owner. */
    void sort(EntryQueue queue, HashSettler settler) {
        int capacity =
                (int) Math.min(queue.size(), Math.min(PAGES_PER_PIECE * queue.entriesPerPage(), 1 << MAX_DIGIT_BITS));
        if (heads.length < capacity) {
            heads = new long[capacity];
            tails = new long[capacity];
            sortedHeads = new long[capacity];
            sortedTails = new long[capacity];
            starts = new int[2 * capacity + 1];
        }
        sort(queue, 0, settler);
    }

    private void sort(EntryQueue queue, int sharedBits, HashSettler settler) {
        if (queue.size() <= heads.length) {
            int count = 0;
            while (queue.size() > 0) {
                count = queue.takePage(heads, tails, count);
            }
            distribute(count, sharedBits);
            finish(count);
            settler.take(sortedHeads, sortedTails, count);
        } else if (sharedBits >= EntryQueue.HASH_BITS) { // All hashes are equal, so splitting cannot help.
            while (queue.size() > 0) {
                settler.take(heads, tails, queue.takePage(heads, tails, 0));
            }
        } else {
            int wantedBits = bitsOf(2 * queue.size() / heads.length);
            int bits = Math.min(Math.min(wantedBits, MAX_SPLIT_BITS), EntryQueue.HASH_BITS - sharedBits);
            for (EntryQueue piece : split(queue, sharedBits, bits)) {
                sort(piece, sharedBits + bits, settler);
            }
        }
    }

    private EntryQueue[] split(EntryQueue queue, int sharedBits, int bits) {
        var pieces = new EntryQueue[1 << bits];
        Arrays.setAll(pieces, i -> new EntryQueue(queue.owner));
        while (queue.size() > 0) {
            deal(queue.takePage(heads, tails, 0), sharedBits, bits, pieces);
        }
        return pieces;
    }

    private void deal(int count, int sharedBits, int bits, EntryQueue[] pieces) {
        for (int i = 0; i < count; i++) {
            pieces[digit(heads[i], sharedBits, bits)].add(heads[i], tails[i]);
        }
    }

    /** A counting sort with more buckets than entries, which leaves few of them out of order. */
    private void distribute(int count, int sharedBits) {
        int bits = bitsOf(count | 1);
        Arrays.fill(starts, 0, (1 << bits) + 1, 0);
        for (int i = 0; i < count; i++) {
            starts[digit(heads[i], sharedBits, bits) + 1]++;
        }
        for (int digit = 1; digit < 1 << bits; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (int i = 0; i < count; i++) {
            int target = starts[digit(heads[i], sharedBits, bits)]++;
            sortedHeads[target] = heads[i];
            sortedTails[target] = tails[i];
        }
    }

    /** An insertion sort. Repeats of a key do not move past each other, so many of them cost no more than a few. */
    private void finish(int count) {
        for (int i = 1; i < count; i++) {
            long head = sortedHeads[i];
            long tail = sortedTails[i];
            int hole = i;
            for (; hole > 0 && isAfter(sortedHeads[hole - 1], head); hole--) {
                sortedHeads[hole] = sortedHeads[hole - 1];
                sortedTails[hole] = sortedTails[hole - 1];
            }
            sortedHeads[hole] = head;
            sortedTails[hole] = tail;
        }
    }

    private static boolean isAfter(long head, long other) {
        return head >>> (Long.SIZE - EntryQueue.HASH_BITS) > other >>> (Long.SIZE - EntryQueue.HASH_BITS);
    }

    private static int digit(long head, int sharedBits, int bits) {
        return (int) ((head << sharedBits) >>> (Long.SIZE - bits));
    }

    private static int bitsOf(long number) {
        return Long.SIZE - Long.numberOfLeadingZeros(number);
    }
}
