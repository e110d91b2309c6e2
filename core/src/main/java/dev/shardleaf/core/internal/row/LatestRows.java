package dev.shardleaf.core.internal.row;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A buffer of rows on the heap that finds the last row of any key. Reading is thread-safe once all rows are {@linkplain #index indexed}. */
public final class LatestRows {
    public static final int NONE = -1;

    /** Keys that collide can do little harm in so few slots, so these use the public hash, which is faster. */
    private static final int MAX_PUBLIC_SLOTS = 128;

    private final RowBuffer rows = new RowBuffer();

    /** An open-addressed table. A slot has half of a key's hash, and below that its last row plus 1, or is 0. */
    private long[] slots = {};

    private int indexedRows;

    /** Null until there are more than {@link #MAX_PUBLIC_SLOTS}. */
    private @Nullable KeyHasher secret;

    /** Rows may be appended, and those that are not indexed yet truncated. */
    public RowBuffer rows() {
        return rows;
    }

    /** Takes in the rows that were appended. */
    public void index() {
        makeRoom();
        for (; indexedRows < rows.size(); indexedRows++) {
            int hash = hashOfKey(rows, indexedRows);
            slots[slotOf(hash, rows, indexedRows)] = entry(hash, indexedRows);
        }
    }

    /** Returns the last indexed row that has a key, or {@link #NONE}. */
    public int find(RowList keys, int key) {
        return indexedRows == 0 ? NONE : rowOf(slots[slotOf(hashOfKey(keys, key), keys, key)]);
    }

    /** Takes in the one row that was appended, unless an earlier one has its key. Returns that row, or {@link #NONE}. */
    public int indexIfNew() {
        makeRoom();
        int hash = hashOfKey(rows, indexedRows);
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
        if (rows.array().length == 0) {
            slots = new long[0];
            secret = null;
        }
        forgetIndex();
    }

    private void forgetIndex() {
        Arrays.fill(slots, 0);
        indexedRows = 0;
    }

    private void makeRoom() {
        if (slots.length < 2 * rows.size()) {
            long[] old = slots;
            long[] grown = new long[4 * Integer.highestOneBit(Math.max(16, rows.size()))];
            boolean rehashes = secret == null && grown.length > MAX_PUBLIC_SLOTS;
            secret = rehashes ? Secrets.fresh() : secret;
            slots = grown;
            for (long entry : old) {
                if (entry != 0) {
                    int row = rowOf(entry);
                    int hash = rehashes ? hashOfKey(rows, row) : hashOf(entry);
                    slots[slotOf(hash, rows, row)] = entry(hash, row);
                }
            }
        }
    }

    private int hashOfKey(RowList keys, int key) {
        return (int)
                (secret != null
                        ? secret.ofKey(keys, key)
                        : Hashing.hash(keys.array(), keys.keyOffset(key), keys.keyLength(key), 0));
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
