package dev.shardleaf.internal.raw;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.Index;
import dev.shardleaf.core.internal.IndexAccess;
import dev.shardleaf.core.internal.IndexScratch;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.core.internal.SortedRows;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Removes rows on the store's own account, because they have expired or must be evicted. It takes them down the one write
 * path as a sorted batch, so hooks and the journal hear of them; it needs no page, and does not wait for a sync. Reusable, for
 * one thread at a time, which is inside the write gate.
 *
 * <p>It works under the index's shape lock and only tries leaves, so it passes over a key whose leaf any writer has reserved,
 * the caller included. Only an {@code OWNING} partition loses rows.
 */
final class RowRemover extends EntryWrite {
    /** The result if the partition was in use, and nothing was removed. */
    static final int BUSY = -1;

    /** The result if the disk is full or has failed, and nothing was removed. */
    static final int UNRECORDABLE = -2;

    /** Has the last word on each key. */
    interface Condition {
        /**
         * Returns whether a row is to go, which it then does. No writer can change it meanwhile. This must take no lock.
         *
         * @param position where its key stands in the unsorted keys; for a key that repeats, the last
         */
        boolean holds(int position, long link);
    }

    private static final Condition NO_ROW = (position, link) -> false;

    private final SortedRows sorted = new SortedRows();
    private Change.Cause cause = Change.Cause.EXPIRED;
    private Condition condition = NO_ROW;

    RowRemover() {
        super(new IndexScratch());
    }

    /** Returns whether this thread is in the middle of a change to the partition, where no row must go from under it. */
    static boolean isBeingWritten(LocalPartition partition) {
        return partition.locks.hasTurn() || partition.holding().data().shapeLock.isHeldByCurrentThread();
    }

    /**
     * Runs {@code step} with all the locks that {@link #remove} would wait for, and returns whether it got them. It waits only
     * while it is patient, so without patience it may be called amid any write.
     */
    static boolean tryHolding(LocalPartition partition, BooleanSupplier patient, Runnable step) {
        boolean[] held = {false};
        if (!isBeingWritten(partition)) {
            partition.locks.tryAsWriter(patient, data -> {
                held[0] = data.shapeLock.tryLock() || PartitionLocks.await(data.shapeLock, patient);
                if (held[0]) {
                    try {
                        step.run();
                    } finally {
                        data.shapeLock.unlock();
                    }
                }
            });
        }
        return held[0];
    }

    /** Like {@link #remove}, for a caller who is amid any write, as in an allocation. It waits for no lock, and may be {@link #BUSY}. */
    int tryRemove(LocalPartition partition, RowBuffer keys, Change.Cause why, Condition when) {
        int[] removed = {BUSY};
        tryHolding(partition, () -> false, () -> removed[0] = remove(partition, keys, why, when));
        return removed[0];
    }

    /**
     * Removes those of the keys that have a row for which the condition holds, and returns how many, or {@link #UNRECORDABLE}.
     * The caller has the partition pinned, has its turn if it is ordered, and has recorded any changes of its own to it. It
     * holds no index lock, unless through {@link #tryHolding}.
     *
     * @param keys removals, in any order
     */
    int remove(LocalPartition partition, RowBuffer keys, Change.Cause why, Condition when) {
        if (keys.size() == 0 || partition.state() != PartitionState.OWNING) {
            return 0;
        }
        RawTable table = partition.table();
        long journalBytes;
        try {
            journalBytes = table.reserveJournal(keys.bytes(), 1);
        } catch (StorageException e) {
            return UNRECORDABLE;
        }
        cause = why;
        condition = when;
        try {
            sorted.sort(keys, null, table.order());
            return removeSorted(partition, sorted.distinct());
        } finally {
            condition = NO_ROW;
            sorted.clear();
            table.journal().unreserve(journalBytes);
        }
    }

    private int removeSorted(LocalPartition partition, RowList keys) {
        begin(keys, 0, keys.size());
        ReentrantLock shapeLock = partition.holding().data().shapeLock;
        shapeLock.lock();
        try {
            write(partition, 0, keys.size(), null);
            return (int) changes();
        } finally {
            shapeLock.unlock();
            record(partition, 0, keys.size(), partition.position());
        }
    }

    @Override
    boolean createsAhead(int row, boolean looksAbsent) {
        return false;
    }

    @Override
    void update(IndexAccess access, Index index, int from, int to, boolean probed) {
        access.removeWithoutWaiting(index, rows, from, to, this);
    }

    @Override
    Change.Cause causeOf(int row) {
        return cause;
    }

    @Override
    public long decide(int row, long current) {
        boolean goes = current != Link.NONE && condition.holds(sorted.position(row, sorted.repeats(row) - 1), current);
        return goes ? store(row, current, rows, row) : current;
    }
}
