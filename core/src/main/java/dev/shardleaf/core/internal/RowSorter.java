package dev.shardleaf.core.internal;

import org.jspecify.annotations.Nullable;

/**
 * A stable radix sort of rows by partition and key. It is reusable, and serves one thread at a time.
 *
 * <p>It sorts 8-byte words of the keys, most significant first, and looks at the next word only where two are equal.
 */
public final class RowSorter {
    private final WordSorter words = new WordSorter();

    /** Fills {@code sorted} with every row, ordered by its entry in {@code partitions}, if given, and then by {@code keyOrder}. */
    public void sort(RowList rows, int @Nullable [] partitions, KeyOrder keyOrder, RowSelection sorted) {
        int size = rows.size();
        words.reset(size);
        for (int i = 0; i < size; i++) {
            long partition = partitions == null ? 0 : partitions[i];
            words.set(
                    i,
                    keyOrder == KeyOrder.BYTES || size == 1
                            ? partition
                            : partition << Integer.SIZE | keyOrder.rank(rows, i));
        }
        words.sort(0, size);
        sortTies(rows, 0, size, 0);
        sorted.reset(rows);
        for (int i = 0; i < size; i++) {
            sorted.add(rows, words.origin(i));
        }
    }

    long heapBytes() {
        return words.heapBytes();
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
        boolean anyLonger = false;
        for (int i = from; i < to; i++) {
            int rest = rows.keyLength(words.origin(i)) - depth;
            words.set(i, Bytes.head(rows.array(), rows.keyOffset(words.origin(i)) + depth, rest) + Long.MIN_VALUE);
            anyLonger |= rest > 0;
        }
        if (anyLonger) {
            words.sort(from, to);
            sortTies(rows, from, to, depth + Long.BYTES);
        } else { // The keys differ only in trailing zeros, so the shorter is the lesser.
            for (int i = from; i < to; i++) {
                words.set(i, rows.keyLength(words.origin(i)));
            }
            words.sort(from, to);
        }
    }
}
