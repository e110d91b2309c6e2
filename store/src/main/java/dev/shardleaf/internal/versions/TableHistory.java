package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.row.KeyOrder;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * What one table keeps for its snapshots. Its partitions share a few histories: one for each would cost every snapshot some
 * pages per partition, and a single one would make all writers wait for the same lock. Thread-safe.
 */
public final class TableHistory {
    private static final int SHARED_HISTORIES = 8;

    final KeyOrder order;

    /** How many histories the partitions share. */
    final int histories;

    private final Snapshots snapshots;
    private final AtomicReferenceArray<History> shared = new AtomicReferenceArray<>(SHARED_HISTORIES);
    private final AtomicReference<LostKeys> lostKeys = new AtomicReference<>();
    private volatile long droppedAfter = Long.MAX_VALUE;

    public TableHistory(Snapshots snapshots, KeyOrder order, int partitions) {
        this.histories = Math.min(partitions, SHARED_HISTORIES);
        this.snapshots = snapshots;
        this.order = order;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    /** Notes that the table is dropped. The caller is inside the write gate. */
    public void drop() {
        droppedAfter = snapshots.lastNumber;
    }

    public boolean wasDroppedBefore(Viewpoint viewpoint) {
        return viewpoint.number > droppedAfter;
    }

    /** Creates the filter on first use, since most tables never lose a key. */
    LostKeys lostKeys() {
        LostKeys keys = lostKeys.get();
        return keys != null ? keys : lostKeys.updateAndGet(made -> made != null ? made : new LostKeys());
    }

    History shared(int partition) {
        return shared.updateAndGet(
                partition % SHARED_HISTORIES, history -> history != null ? history : new History(this, 0));
    }
}
