package dev.shardleaf.core.internal.row;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stable radix sort of rows by partition and key. It is reusable, and serves one thread at a time.
 *
 * <p>It sorts 8-byte words of the keys, most significant first, and looks at the next word only where two are equal.
 */
public final class RowSorter {
    private final WordSorter words = new WordSorter();

    private boolean mayRepeat;

    /**
     * Fills {@code sorted} with every row, ordered by its entry in {@code partitions}, if given, and then by {@code keyOrder}.
     * Returns false if it is sure that no key repeats.
     */
    public boolean sort(RowList rows, int @Nullable [] partitions, KeyOrder keyOrder, RowSelection sorted) {
        int size = rows.size();
        boolean onePartition = partitions == null || areEqual(partitions, size);
        if (size <= 1 || (onePartition && keyOrder.endOfAscendingRun(rows, 0, size) == size)) {
            sorted.selectAll(rows);
            return false;
        }
        mayRepeat = false;
        words.reset(size);
        if (onePartition && !keyOrder.isHashed()) {
            sortKeys(rows, 0, size, 0);
        } else {
            setPartitionsAndRanks(rows, partitions, keyOrder);
            words.sort(0, size);
            sortTies(rows, 0, size, 0);
        }
        sorted.select(rows, words.origins(), size);
        return mayRepeat;
    }

    /** Like the other {@code sort}, for partitions that each have an order of their own. Either all are hashed, or none is. */
    boolean sort(RowList rows, int[] partitions, List<KeyOrder> orders, RowSelection sorted) {
        int size = rows.size();
        if (size == 0 || areEqual(partitions, size)) {
            return sort(rows, null, orders.get(size == 0 ? 0 : partitions[0]), sorted);
        }
        mayRepeat = false;
        words.reset(size);
        for (int row = 0; row < size; row++) {
            words.set(row, firstWord(rows, row, partitions[row], orders.get(partitions[row])));
        }
        words.sort(0, size);
        sortTies(rows, 0, size, 0);
        sorted.select(rows, words.origins(), size);
        return mayRepeat;
    }

    long heapBytes() {
        return words.heapBytes();
    }

    private static boolean areEqual(int[] partitions, int size) {
        return size <= 1 || Arrays.equals(partitions, 0, size - 1, partitions, 1, size);
    }

    private void setPartitionsAndRanks(RowList rows, int @Nullable [] partitions, KeyOrder keyOrder) {
        for (int row = 0; row < rows.size(); row++) {
            words.set(row, firstWord(rows, row, partitions == null ? 0 : partitions[row], keyOrder));
        }
    }

    private static long firstWord(RowList rows, int row, long partition, KeyOrder keyOrder) {
        return keyOrder.isHashed() ? partition << Integer.SIZE | keyOrder.rank(rows, row) : partition;
    }

    /** Sorts each run of equal words by its keys, from byte {@code depth} on. */
    private void sortTies(RowList rows, int from, int to, int depth) {
        for (int start = from, end; start < to; start = end) {
            end = words.endOfTie(start, to);
            if (end - start > 1) {
                sortKeys(rows, start, end, depth);
            }
        }
    }

    private void sortKeys(RowList rows, int from, int to, int depth) {
        if (setKeyWords(rows, from, to, depth)) {
            words.sort(from, to);
            sortTies(rows, from, to, depth + Long.BYTES);
        } else { // The keys differ only in trailing zeros, so the shorter is the lesser.
            mayRepeat = true;
            for (int i = from; i < to; i++) {
                words.set(i, rows.keyLength(words.origin(i)));
            }
            words.sort(from, to);
        }
    }

    /** Returns whether any of the keys has bytes from {@code depth} on. */
    private boolean setKeyWords(RowList rows, int from, int to, int depth) {
        boolean anyLonger = false;
        for (int i = from; i < to; i++) {
            words.set(i, rows.keyWord(words.origin(i), depth));
            anyLonger |= rows.keyLength(words.origin(i)) > depth;
        }
        return anyLonger;
    }
}
