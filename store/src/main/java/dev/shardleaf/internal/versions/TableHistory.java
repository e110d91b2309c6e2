package dev.shardleaf.internal.versions;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.KeyOrder;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One table's part of {@link Snapshots}. Its partitions share a few histories: one each would cost every snapshot some
 * pages for each partition, and one in all would make their writers queue. Thread-safe.
 */
public final class TableHistory {
    private static final int SHARED_HISTORIES = 8;

    private final Snapshots snapshots;
    private final KeyOrder order;
    private final QueueLimits limits;
    private final AtomicReferenceArray<History> shared = new AtomicReferenceArray<>(SHARED_HISTORIES);
    private volatile long droppedAfter = Long.MAX_VALUE;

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

    /** Notes the table's end. The caller is inside the write gate. */
    public void drop() {
        droppedAfter = snapshots.lastNumber();
    }

    public boolean wasDroppedBefore(Viewpoint viewpoint) {
        return viewpoint.number() > droppedAfter;
    }

    History shared(int partition) {
        return shared.updateAndGet(partition % SHARED_HISTORIES, history -> history != null ? history : newHistory(0));
    }

    History newHistory(long floor) {
        return new History(snapshots, order, limits, floor);
    }
}
