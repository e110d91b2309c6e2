package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.BitSet;

/** Puts rows under generated keys, but not under one that has a row, or that another store may have generated. */
final class Append extends EntryWrite {
    private final SortedRows sorted;

    /** By position in the unsorted batch. */
    private final BitSet refused = new BitSet();

    private long idBound;
    private long idFloor;
    private int taken;

    Append(IndexScratch indexes, SortedRows sorted) {
        super(indexes);
        this.sorted = sorted;
    }

    /** Prepares for a batch whose ids are less than this. */
    Append below(long bound) {
        idBound = bound;
        taken = 0;
        refused.clear();
        return this;
    }

    boolean refused(int position) {
        return refused.get(position);
    }

    /** Returns how many of the keys had a row. */
    int taken() {
        return taken;
    }

    @Override
    void enter(LocalPartition target) {
        idFloor = target.table().ids().floor(); // The pin came first, so this covers what the partition brought.
        target.usedIds().raiseTo(idBound);
    }

    @Override
    boolean createsAhead(int row, boolean looksAbsent) {
        return looksAbsent;
    }

    @Override
    boolean canBeRetried() {
        return true;
    }

    @Override
    public long decide(int row, long current) {
        if (current == Link.NONE && IdWriter.idOf(rows, row) >= idFloor) {
            return store(row, current, rows, row);
        }
        taken += current == Link.NONE ? 0 : 1;
        refused.set(sorted.position(row, 0));
        return current;
    }
}
