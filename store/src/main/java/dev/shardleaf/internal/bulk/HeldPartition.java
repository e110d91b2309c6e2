package dev.shardleaf.internal.bulk;

import dev.shardleaf.Change;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.Moment;
import dev.shardleaf.internal.write.ChangeReporter;
import org.jspecify.annotations.Nullable;

/** A partition as a load's commit changes it, directly and by any one thread at a time, under the commit's {@link ExclusiveLock}. */
final class HeldPartition {
    private final LocalPartition partition;
    private final ChangeReporter reporter = new ChangeReporter();
    private final RowBuffer newRow = new RowBuffer();
    private final Moment now = new Moment();

    HeldPartition(LocalPartition partition) {
        this.partition = partition;
    }

    /** Returns the pages of the index. */
    long indexPages() {
        long[] pages = new long[PageHeader.KINDS];
        partition.holding().data().owner.addPagesByKind(pages);
        return pages[PageHeader.NODE] + pages[PageHeader.BUCKET];
    }

    /** Lets the index grow into a reserve of pages, and past that have room made in other partitions. Null ends both. */
    void growInto(@Nullable PageOwner reserve) {
        partition.holding().data().owner.setReserve(reserve);
        partition.holding().data().owner.setMakesRoom(reserve != null);
    }

    RowHeap heap() {
        return partition.holding().data().heap;
    }

    Index index() {
        return partition.holding().data().index;
    }

    /** Returns whether an open snapshot reads the partition, so that each change must be {@linkplain #beforeChange announced}. */
    boolean isSeen() {
        return partition.holding().data().generation.isSeen();
    }

    /** Lets snapshots save what a key is about to lose, when its row, if it has one, is replaced by another of the heap. */
    void beforeChange(long previousLink, long link) {
        newRow.clear();
        heap().reader().read(link, newRow);
        partition.holding().data().generation.beforeChange(previousLink, newRow, 0);
    }

    boolean isWatched() {
        return partition.watchers.hooks().length > 0;
    }

    /** Returns whether one of the partition's rows has expired. The answer stays the same while the partition is held. */
    boolean hasExpired(long link) {
        return now.hasPassed(partition.table(), heap().reader().deadline(link));
    }

    /**
     * Tells the hooks that a key's row, if it had one, has become another. Both must still exist. It never throws, if {@link
     * #hasExpired} was asked about the old one.
     */
    void report(long previousLink, long link) {
        reporter.saveBefore(partition, previousLink);
        reporter.report(partition, link, hasExpired(previousLink) ? Change.Cause.EXPIRED : Change.Cause.REMOVED);
    }

    /** Frees a row that has been replaced. */
    void free(long link) {
        partition.table().meters().add(Count.EXPIRATIONS, hasExpired(link) ? 1 : 0);
        heap().remove(link);
    }
}
