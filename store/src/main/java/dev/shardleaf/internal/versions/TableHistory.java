package dev.shardleaf.internal.versions;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.KeyOrder;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * What one table keeps for its snapshots. Its partitions share a few histories: one for each would cost every snapshot some
 * pages per partition, and a single one would make all writers wait for the same lock. Thread-safe.
 */
public final class TableHistory {
    private static final int SHARED_HISTORIES = 8;

    private final Snapshots snapshots;
    private final KeyOrder order;
    private final QueueLimits limits;
    private final AtomicReferenceArray<History> shared = new AtomicReferenceArray<>(SHARED_HISTORIES);
    private volatile long droppedAfter = Long.MAX_VALUE;
    private volatile @Nullable LostKeys lostKeys;

    public TableHistory(Snapshots snapshots, KeyOrder order, int partitions) {
        this.limits = new QueueLimits(Math.min(partitions, SHARED_HISTORIES));
        this.snapshots = snapshots;
        this.order = order;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    /** Returns the timeline of a partition that is used for the first time. Its rows are null unless they are readable. */
    public PartitionTimeline newTimeline(int partition, PartitionState state, @Nullable Generation readable) {
        return new PartitionTimeline(this, partition, state, readable);
    }

    /** Notes that the table is dropped. The caller is inside the write gate. */
    public void drop() {
        droppedAfter = snapshots.lastNumber();
    }

    public boolean wasDroppedBefore(Viewpoint viewpoint) {
        return viewpoint.number() > droppedAfter;
    }

    /** Creates the filter on first use, since most tables never lose a key. */
    LostKeys lostKeys() {
        LostKeys keys = lostKeys;
        return keys != null ? keys : createLostKeys();
    }

    History shared(int partition) {
        return shared.updateAndGet(partition % SHARED_HISTORIES, history -> history != null ? history : newHistory(0));
    }

    History newHistory(long floor) {
        return new History(snapshots, order, limits, floor);
    }

    private synchronized LostKeys createLostKeys() {
        LostKeys keys = Objects.requireNonNullElseGet(lostKeys, LostKeys::new);
        lostKeys = keys;
        return keys;
    }
}
