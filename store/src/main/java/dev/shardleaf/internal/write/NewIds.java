package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.SortedBatch;
import java.util.BitSet;

/** Admits a row under a generated key, unless that key has a row, or another store may have generated it. */
final class NewIds implements Condition {
    private final SortedBatch batch;

    /** By position in the unsorted batch. */
    private final BitSet refused = new BitSet();

    private long idBound;
    private long idFloor;
    private int taken;

    NewIds(SortedBatch batch) {
        this.batch = batch;
    }

    /** Prepares for a batch whose ids are less than this. */
    NewIds below(long bound) {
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
    public void enter(LocalPartition partition) {
        // The pin came first, so this covers the ids that the partition brought with it.
        idFloor = partition.table().ids().floor();
        partition.usedIds().raiseTo(idBound);
    }

    @Override
    public boolean admits(int row, long current, boolean expired) {
        boolean isNew = current == Link.NONE && IdWriter.idOf(batch.rows(), row) >= idFloor;
        if (!isNew) {
            taken += current == Link.NONE ? 0 : 1;
            refused.set(batch.order().position(row, 0));
        }
        return isNew;
    }
}
