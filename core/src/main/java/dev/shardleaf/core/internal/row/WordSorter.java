package dev.shardleaf.core.internal.row;

import java.util.Arrays;

/**
 * A stable radix sort of signed words, which remembers where each came from. Reusable, for one thread at a time.
 *
 * <p>Each pass spreads its digit over the range between the least and the greatest word, so shared high bits and narrow
 * ranges cost no extra passes.
 */
public final class WordSorter {
    private static final int INSERTION_SORT_ROWS = 24;
    private static final int MAX_DIGIT_BITS = 11;

    private long[] words = {};
    private long[] spareWords = {};
    private int[] order = {};
    private int[] spareOrder = {};
    private int[] counts = {};

    /** Starts on this many words, each of which is then {@linkplain #set set}. */
    public void reset(int size) {
        if (order.length < size) {
            int capacity = Math.max(size, 2 * order.length);
            counts = new int[Math.min(capacity, 1 << MAX_DIGIT_BITS) + 1];
            words = new long[capacity];
            spareWords = new long[capacity];
            spareOrder = new int[capacity];
            order = new int[capacity];
        }
        for (int i = 0; i < size; i++) {
            order[i] = i;
        }
    }

    long heapBytes() {
        return 2L * (Long.BYTES + Integer.BYTES) * order.length + (long) Integer.BYTES * counts.length;
    }

    public void set(int index, long word) {
        words[index] = word;
    }

    public long word(int index) {
        return words[index];
    }

    /** Returns where the word that is now at this index stood at the reset. */
    public int origin(int index) {
        return order[index];
    }

    /** Returns every {@link #origin}, by index. */
    int[] origins() {
        return order;
    }

    /** Returns where the run of equal words that starts at {@code from} ends. */
    public int endOfTie(int from, int to) {
        int end = from + 1;
        while (end < to && words[end] == words[from]) {
            end++;
        }
        return end;
    }

    public void sort(int from, int to) {
        if (to - from <= INSERTION_SORT_ROWS) {
            insertionSort(from, to);
            return;
        }
        long least = words[from];
        long greatest = least;
        boolean ascending = true;
        for (int i = from + 1; i < to; i++) {
            ascending &= words[i - 1] <= words[i];
            least = Math.min(least, words[i]);
            greatest = Math.max(greatest, words[i]);
        }
        if (ascending) {
            return;
        }
        int digitBits = Math.min(MAX_DIGIT_BITS, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(to - from));
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(greatest - least) - digitBits);
        distribute(from, to, least, shift, 1 << digitBits);
        for (int start = from, end; shift > 0 && start < to; start = end) {
            int digit = digit(start, least, shift);
            end = start + 1;
            while (end < to && digit(end, least, shift) == digit) {
                end++;
            }
            if (end - start > 1) {
                sort(start, end);
            }
        }
    }

    private void distribute(int from, int to, long least, int shift, int digits) {
        Arrays.fill(counts, 0, digits + 1, 0);
        counts[0] = from;
        for (int i = from; i < to; i++) {
            counts[digit(i, least, shift) + 1]++;
        }
        for (int digit = 1; digit < digits; digit++) {
            counts[digit] += counts[digit - 1];
        }
        for (int i = from; i < to; i++) {
            int target = counts[digit(i, least, shift)]++;
            spareWords[target] = words[i];
            spareOrder[target] = order[i];
        }
        System.arraycopy(spareWords, from, words, from, to - from);
        System.arraycopy(spareOrder, from, order, from, to - from);
    }

    private int digit(int index, long least, int shift) {
        return (int) ((words[index] - least) >>> shift);
    }

    private void insertionSort(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            long word = words[i];
            int row = order[i];
            int hole = i;
            for (; hole > from && words[hole - 1] > word; hole--) {
                words[hole] = words[hole - 1];
                order[hole] = order[hole - 1];
            }
            words[hole] = word;
            order[hole] = row;
        }
    }
}
