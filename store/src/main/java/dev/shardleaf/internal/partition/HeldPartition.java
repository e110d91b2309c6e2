package dev.shardleaf.internal.partition;

import dev.shardleaf.Change;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.meters.Count;

/**
 * A partition whose writers are kept out, so that its rows and index can be changed directly, by any one thread at a
 * time. The thread that holds it is inside the write gate, takes partitions in the order of their numbers, and closes it.
 * It must {@link #takeOver} before it uses one.
 */
public final class HeldPartition implements AutoCloseable {
    private final LocalPartition partition;
    private final ChangeReporter reporter = new ChangeReporter();
    private final RowBuffer newRow = new RowBuffer();
    private final Moment now = new Moment();

    public HeldPartition(LocalPartition partition) {
        this.partition = partition;
        partition.locks.shut();
    }

    /** Returns the pages of the index. */
    public long indexPages() {
        long[] pages = new long[PageHeader.KINDS];
        partition.holding().data().owner.addPagesByKind(pages);
        return pages[PageHeader.NODE] + pages[PageHeader.BUCKET];
    }

    /** Keeps eviction out too, and lets the index grow into a reserve of pages. */
    public void takeOver(PageOwner reserve) {
        partition.locks.takeOver();
        partition.holding().data().owner.setReserve(reserve);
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

    /** Returns whether an open snapshot reads the partition, so that each change must be {@linkplain #beforeChange announced}. */
    public boolean isSeen() {
        return partition.holding().data().generation.isSeen();
    }

    /** Lets snapshots save what a key is about to lose, when its row, if it has one, is replaced by another of the heap. */
    public void beforeChange(long previousLink, long link) {
        newRow.clear();
        heap().reader().read(link, newRow);
        partition.holding().data().generation.beforeChange(previousLink, newRow, 0);
    }

    public boolean isWatched() {
        return partition.watchers.hooks().length > 0;
    }

    /** Returns whether one of the partition's rows has expired. The answer stays the same while the partition is held. */
    public boolean hasExpired(long link) {
        return now.hasPassed(partition.table(), heap().reader().deadline(link));
    }

    /**
     * Tells the hooks that a key's row, if it had one, has become another. Both must still exist. It never throws, if {@link
     * #hasExpired} was asked about the old one.
     */
    public void report(long previousLink, long link) {
        reporter.saveBefore(partition, previousLink);
        reporter.report(partition, link, hasExpired(previousLink) ? Change.Cause.EXPIRED : Change.Cause.REMOVED);
    }

    /** Frees a row that has been replaced. */
    public void free(long link) {
        partition.table().meters().add(Count.EXPIRATIONS, hasExpired(link) ? 1 : 0);
        heap().remove(link);
    }

    @Override
    public void close() {
        partition.holding().data().owner.setReserve(null);
        partition.locks.letIn();
        partition.table().pool().deadlines().unparkAll(); // The pages that it has adopted had no partition before.
    }
}
