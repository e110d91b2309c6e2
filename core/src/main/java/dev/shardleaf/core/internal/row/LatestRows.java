package dev.shardleaf.core.internal.row;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;

/** A buffer of rows on the heap that finds the last row of any key. Reading is thread-safe once all rows are {@linkplain #index indexed}. */
public final class LatestRows {
    public static final int NONE = -1;

    private final RowBuffer rows = new RowBuffer();

    /** An open-addressed table. A slot has half of a key's hash, and below that its last row plus 1, or is 0. */
    private long[] slots = {};

    private int indexedRows;

    /** Rows may be appended, and those that are not indexed yet truncated. */
    public RowBuffer rows() {
        return rows;
    }

    /** Takes in the rows that were appended. */
    public void index() {
        makeRoom();
        for (; indexedRows < rows.size(); indexedRows++) {
            int hash = (int) KeyOrder.hashOf(rows, indexedRows);
            slots[slotOf(hash, rows, indexedRows)] = entry(hash, indexedRows);
        }
    }

    /** Returns the last indexed row that has a key, or {@link #NONE}. */
    public int find(RowList keys, int key) {
        return indexedRows == 0 ? NONE : rowOf(slots[slotOf((int) KeyOrder.hashOf(keys, key), keys, key)]);
    }

    /** Takes in the one row that was appended, unless an earlier one has its key. Returns that row, or {@link #NONE}. */
    public int indexIfNew() {
        makeRoom();
        int hash = (int) KeyOrder.hashOf(rows, indexedRows);
        int slot = slotOf(hash, rows, indexedRows);
        int earlier = rowOf(slots[slot]);
        if (earlier == NONE) {
            slots[slot] = entry(hash, indexedRows++);
        }
        return earlier;
    }

    /** Drops the rows that later ones have replaced. */
    public void sweep() {
        index();
        BitSet last = new BitSet();
        Arrays.stream(slots).filter(entry -> entry != 0).forEach(entry -> last.set(rowOf(entry)));
        if (last.cardinality() < rows.size()) {
            removeIf(row -> !last.get(row));
        }
    }

    public void removeIf(IntPredicate doomed) {
        rows.removeIf(doomed);
        forgetIndex();
        index();
    }

    /** Drops all rows, and lets go of their space if that has grown past {@code keptBytes}. */
    public void clearAndShrink(int keptBytes) {
        rows.clearAndShrink(keptBytes);
        slots = rows.array().length == 0 ? new long[0] : slots;
        forgetIndex();
    }

    private void forgetIndex() {
        Arrays.fill(slots, 0);
        indexedRows = 0;
    }

    private void makeRoom() {
        if (slots.length < 2 * rows.size()) {
            long[] old = slots;
            slots = new long[4 * Integer.highestOneBit(Math.max(16, rows.size()))];
            for (long entry : old) {
                if (entry != 0) {
                    slots[slotOf(hashOf(entry), rows, rowOf(entry))] = entry;
                }
            }
        }
    }

    /** Returns the key's slot, or the empty one that it would get. */
    private int slotOf(int hash, RowList keys, int key) {
        for (int slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
            long entry = slots[slot];
            if (entry == 0 || (hashOf(entry) == hash && rows.compareKeys(rowOf(entry), keys, key) == 0)) {
                return slot;
            }
        }
    }

    private static long entry(int hash, int row) {
        return (long) hash << Integer.SIZE | (row + 1);
    }

    private static int hashOf(long entry) {
        return (int) (entry >>> Integer.SIZE);
    }

    private static int rowOf(long entry) {
        return (int) entry - 1;
    }
}
