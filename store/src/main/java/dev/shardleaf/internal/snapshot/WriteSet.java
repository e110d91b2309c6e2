package dev.shardleaf.internal.snapshot;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.core.internal.SortedRows;
import dev.shardleaf.internal.raw.RowEncoder;
import java.util.Arrays;
import java.util.BitSet;

/** What a transaction has written to one table, on the heap, in the order of its calls. One thread at a time. */
public final class WriteSet {
    public static final int UNWRITTEN = -1;

    private static final int FIRST_SWEEP_BYTES = 1 << 20;

    private final RowBuffer rows = new RowBuffer();
    private final RowEncoder encoder = new RowEncoder(rows);

    /** An open-addressed table of each key's last row, plus 1. It is brought up to date only when it is asked. */
    private int[] slots = {};

    private int indexedRows;
    private long sweepAtBytes = FIRST_SWEEP_BYTES;

    public RowBuffer rows() {
        return rows;
    }

    /** Appends to {@link #rows()}. What was appended can be truncated until any other method is called. */
    public RowEncoder encoder() {
        return encoder;
    }

    /** Returns the last row that has a key, or {@link #UNWRITTEN}. */
    public int find(RowList keys, int key) {
        if (rows.size() == 0) {
            return UNWRITTEN;
        }
        index();
        return slots[slotOf(keys, key)] - 1;
    }

    /** Drops the rows that later ones have replaced, each time the bytes have grown by half. */
    public void sweepIfDue() {
        if (rows.bytes() >= sweepAtBytes) {
            index();
            BitSet last = new BitSet();
            Arrays.stream(slots).filter(slot -> slot > 0).forEach(slot -> last.set(slot - 1));
            if (last.cardinality() < rows.size()) {
                rows.removeIf(row -> !last.get(row));
                Arrays.fill(slots, 0);
                indexedRows = 0;
            }
            sweepAtBytes = Math.max(FIRST_SWEEP_BYTES, rows.bytes() * 3L / 2);
        }
    }

    /** Returns a copy of the last row of each key in a range, ascending in an order. */
    RowList sortedCopy(KeyRange range, KeyOrder order) {
        RowBuffer copy = new RowBuffer();
        for (int row = 0; row < rows.size(); row++) {
            if (range.contains(rows, row)) {
                copy.add(rows, row);
            }
        }
        SortedRows sorted = new SortedRows();
        sorted.sort(copy, null, order);
        return sorted.distinct();
    }

    private void index() {
        if (slots.length < 2 * rows.size()) {
            slots = new int[4 * Integer.highestOneBit(Math.max(4, rows.size()))];
            indexedRows = 0;
        }
        for (; indexedRows < rows.size(); indexedRows++) {
            slots[slotOf(rows, indexedRows)] = indexedRows + 1;
        }
    }

    private int slotOf(RowList keys, int key) {
        int slot = (int) KeyOrder.hashOf(keys, key) & (slots.length - 1);
        while (slots[slot] > 0 && rows.compareKeys(slots[slot] - 1, keys, key) != 0) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }
}
