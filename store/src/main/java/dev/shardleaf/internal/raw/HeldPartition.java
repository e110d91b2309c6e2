package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.Index;
import dev.shardleaf.freelist.internal.RowHeap;

/**
 * A partition whose writers are kept out, so that its rows and index can be changed directly, by any one thread at a
 * time. The thread that holds it is inside the write gate, takes partitions in the order of their numbers, and closes it.
 */
public final class HeldPartition implements AutoCloseable {
    private final LocalPartition partition;
    private final ChangeReporter reporter = new ChangeReporter();

    public HeldPartition(LocalPartition partition) {
        this.partition = partition;
        partition.locks.shutOut();
    }

    public LocalPartition partition() {
        return partition;
    }

    public RowHeap heap() {
        return partition.holding().data().heap;
    }

    public Index index() {
        return partition.holding().data().index;
    }

    public void countChanges(long changes) {
        partition.countChanges(changes);
    }

    public boolean isWatched() {
        return partition.watchers.hooks().length > 0;
    }

    /** Tells the hooks that a key's row, if it had one, has become another. Both must still exist. It never throws. */
    public void report(long previousLink, long link) {
        reporter.saveBefore(partition, previousLink);
        reporter.report(partition, link);
    }

    @Override
    public void close() {
        partition.locks.letIn();
    }
}
