package dev.shardleaf.core.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A stable radix sort of rows by partition and key. It is reusable, and serves one thread at a time.
 *
 * <p>It sorts 8-byte words of the keys, most significant first, and looks at the next word only where two are equal.
 * Each pass spreads its digit over the range between the least and the greatest word, so shared prefixes and narrow
 * ranges cost no extra passes.
 */
public final class RowSorter {
    private static final int INSERTION_SORT_ROWS = 24;
    private static final int MAX_DIGIT_BITS = 11;

    private long[] words = {};
    private long[] spareWords = {};
    private int[] order = {};
    private int[] spareOrder = {};
    private int[] counts = {};

    /** Fills {@code sorted} with every row, ordered by its entry in {@code partitions}, if given, and then by {@code keyOrder}. */
    public void sort(RowList rows, int @Nullable [] partitions, KeyOrder keyOrder, RowSelection sorted) {
        int size = rows.size();
        prepare(size);
        for (int i = 0; i < size; i++) {
            order[i] = i;
            long partition = partitions == null ? 0 : partitions[i];
            words[i] = keyOrder == KeyOrder.BYTES ? partition : partition << Integer.SIZE | keyOrder.rank(rows, i);
        }
        sortWords(0, size);
        sortTies(rows, 0, size, 0);
        sorted.reset(rows);
        for (int i = 0; i < size; i++) {
            sorted.add(rows, order[i]);
        }
    }

    long heapBytes() {
        return 2L * (Long.BYTES + Integer.BYTES) * order.length + (long) Integer.BYTES * counts.length;
    }

    private void prepare(int size) {
        if (order.length < size) {
            int capacity = Math.max(size, 2 * order.length);
            counts = new int[Math.min(capacity, 1 << MAX_DIGIT_BITS) + 1];
            words = new long[capacity];
            spareWords = new long[capacity];
            spareOrder = new int[capacity];
            order = new int[capacity];
        }
    }

    /** Sorts each run of equal words by its keys, from byte {@code depth} on. */
    private void sortTies(RowList rows, int from, int to, int depth) {
        for (int start = from, end; start < to; start = end) {
            end = start + 1;
            while (end < to && words[end] == words[start]) {
                end++;
            }
            if (end - start > 1) {
                sortKeys(rows, start, end, depth);
            }
        }
    }

    private void sortKeys(RowList rows, int from, int to, int depth) {
        boolean anyLonger = false;
        for (int i = from; i < to; i++) {
            int rest = rows.keyLength(order[i]) - depth;
            words[i] = Bytes.head(rows.array(), rows.keyOffset(order[i]) + depth, rest) + Long.MIN_VALUE;
            anyLonger |= rest > 0;
        }
        if (anyLonger) {
            sortWords(from, to);
            sortTies(rows, from, to, depth + Long.BYTES);
        } else { // The keys differ only in trailing zeros, so the shorter is the lesser.
            for (int i = from; i < to; i++) {
                words[i] = rows.keyLength(order[i]);
            }
            sortWords(from, to);
        }
    }

    private void sortWords(int from, int to) {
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
                sortWords(start, end);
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
