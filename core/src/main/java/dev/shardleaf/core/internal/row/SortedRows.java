package dev.shardleaf.core.internal.row;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch as an index wants it: sorted by partition and key, each key once. The rows of a repeated key stay within
 * reach, in their first order, as that key's repeats. Reusable, for one thread at a time.
 */
public final class SortedRows {
    private final RowSorter sorter = new RowSorter();
    private final RowSelection distinct = new RowSelection();

    /** Every row, if any key may repeat. A distinct row's position is then one in here, and otherwise one in the batch. */
    private final RowSelection all = new RowSelection();

    private boolean mayRepeat;

    /** Sorts {@code rows}, first by {@code partitions} if given. A key repeats only within one partition. */
    public void sort(RowList rows, int @Nullable [] partitions, KeyOrder order) {
        all.clear();
        mayRepeat = sorter.sort(rows, partitions, order, distinct);
        if (mayRepeat) {
            dropRepeats(partitions);
        }
    }

    /** Like {@link #sort}, for partitions that each have an order of their own. Either all are hashed, or none is. */
    public void sortEach(RowList rows, int[] partitions, List<KeyOrder> orders) {
        all.clear();
        mayRepeat = sorter.sort(rows, partitions, orders, distinct);
        if (mayRepeat) {
            dropRepeats(partitions);
        }
    }

    private void dropRepeats(int @Nullable [] partitions) {
        all.copy(distinct);
        distinct.reset(all);
        for (int i = 0; i < all.size(); i++) {
            if (i + 1 == all.size()
                    || all.compareKeys(i, all, i + 1) != 0
                    || (partitions != null && partitions[all.position(i)] != partitions[all.position(i + 1)])) {
                distinct.add(all, i);
            }
        }
    }

    /** Lets the first row of a repeated key stand for it, until the next sort. */
    public void preferFirstRows() {
        for (int row = 0; mayRepeat && row < distinct.size(); row++) {
            distinct.offsets[row] = all.rowOffset(firstOf(row));
        }
    }

    /** Returns one row of each key: the last, unless {@link #preferFirstRows} was called. */
    public RowList distinct() {
        return distinct;
    }

    /** Returns how many rows have the key of this distinct row. */
    public int repeats(int row) {
        return mayRepeat ? distinct.position(row) + 1 - firstOf(row) : 1;
    }

    /** Returns where one of those rows stands in the unsorted batch. */
    public int position(int row, int repeat) {
        return mayRepeat ? all.position(firstOf(row) + repeat) : distinct.position(row);
    }

    /** Returns the bytes of the arrays that grow with a batch. */
    public long heapBytes() {
        return sorter.heapBytes() + all.heapBytes() + distinct.heapBytes();
    }

    /** Lets go of the batch. */
    public void clear() {
        all.clear();
        distinct.clear();
    }

    private int firstOf(int row) {
        return row == 0 ? 0 : distinct.position(row - 1) + 1;
    }
}
