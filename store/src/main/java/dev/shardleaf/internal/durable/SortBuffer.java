package dev.shardleaf.internal.durable;

import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows of several partitions, gathered on the heap so that each index gets them in its order, and each key only once.
 * The partitions go by slots, and their indexes are of one kind. One thread at a time.
 */
final class SortBuffer {
    /** Takes one partition's rows, which ascend. */
    interface Sink {
        void accept(int slot, RowList rows, int from, int to);
    }

    /** What sorting takes for each row. */
    private static final int BYTES_PER_ROW = 64;

    private final List<KeyOrder> orders;
    private final long budgetBytes;
    private final SortedRows sorted = new SortedRows();
    private RowBuffer rows = new RowBuffer();
    private int[] slots = new int[64];

    /** Takes the order of each slot. */
    SortBuffer(List<KeyOrder> orders, long budgetBytes) {
        this.orders = orders;
        this.budgetBytes = budgetBytes;
    }

    void add(int slot, RowList source, int row) {
        if (rows.size() == slots.length) {
            slots = Arrays.copyOf(slots, 2 * slots.length);
        }
        slots[rows.size()] = slot;
        rows.add(source, row);
    }

    boolean isFull() {
        return weight() >= budgetBytes;
    }

    /** Hands over the last row of each key, and empties the stage. */
    void drainTo(Sink sink) {
        sorted.sortEach(rows, slots, orders);
        RowList distinct = sorted.distinct();
        for (int from = 0, to; from < distinct.size(); from = to) {
            int slot = slots[sorted.position(from, 0)];
            for (to = from + 1; to < distinct.size() && slots[sorted.position(to, 0)] == slot; ) {
                to++;
            }
            sink.accept(slot, distinct, from, to);
        }
        rows.clear();
    }

    /**
     * Keeps the last row of each of the least keys, up to half the budget. Returns the greatest kept, if any was not.
     */
    @Nullable
    Bound halve() {
        sorted.sortEach(rows, slots, orders);
        RowList distinct = sorted.distinct();
        int[] unsortedSlots = slots;
        rows = new RowBuffer();
        slots = new int[64];
        for (int row = 0; row < distinct.size() && (row == 0 || weight() < budgetBytes / 2); row++) {
            add(unsortedSlots[sorted.position(row, 0)], distinct, row);
        }
        boolean keptAll = rows.size() == distinct.size();
        sorted.clear();
        int last = rows.size() - 1;
        return keptAll ? null : new Bound(slots[last], rows.key(last), orders.get(slots[last]));
    }

    private long weight() {
        return rows.bytes() + (long) BYTES_PER_ROW * rows.size();
    }

    /** A key of a partition, in the order of a stage. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Bound(int slot, byte[] key, KeyOrder order) {
        boolean isBelow(int otherSlot, RowList rows, int row) {
            return slot != otherSlot ? slot < otherSlot : order.compareKey(rows, row, key) > 0;
        }
    }
}
