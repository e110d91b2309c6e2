package dev.shardleaf.internal.write;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionLocks;
import dev.shardleaf.internal.partition.RawTable;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;

/**
 * Removes rows on the store's own account, because they have expired or must be evicted. It takes them down the one write
 * path as a sorted batch, so hooks and the journal hear of them; it needs no page, and does not wait for a sync. Reusable, for
 * one thread at a time, which is inside the write gate.
 *
 * <p>It works under the index's shape lock and only tries leaves, so it passes over a key whose leaf any writer has reserved,
 * the caller included. Only an {@code OWNING} partition loses rows.
 */
public final class RowRemover extends EntryWrite {
    private final SortedRows sorted = new SortedRows();
    private Change.Cause cause = Change.Cause.EXPIRED;
    private LongPredicate condition = link -> false;

    public RowRemover() {
        super(new IndexScratch());
    }

    /** Returns whether this thread is in the middle of a change to the partition, where no row must go from under it. */
    public static boolean isBeingWritten(LocalPartition partition) {
        return partition.locks.hasTurn() || partition.holding().data().shapeLock.isHeldByCurrentThread();
    }

    /**
     * Runs {@code step} with all the locks that {@link #remove} would wait for, and returns whether it got them. It waits only
     * while it is patient, so without patience it may be called amid any write.
     */
    public static boolean tryHolding(LocalPartition partition, BooleanSupplier patient, Runnable step) {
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

    /**
     * Removes those of the keys that have a row for which the condition holds, and returns how many. The caller has the partition
     * pinned, has its turn if it is ordered, and has recorded any changes of its own to it. It holds no index lock, unless through
     * {@link #tryHolding}.
     *
     * @param keys removals, in any order
     * @param when is asked about each row's link while no writer can change the row, and must take no lock
     * @throws StorageException if the disk is full or has failed; nothing was removed
     */
    public int remove(LocalPartition partition, RowBuffer keys, Change.Cause why, LongPredicate when) {
        if (keys.size() == 0 || partition.state() != PartitionState.OWNING) {
            return 0;
        }
        RawTable table = partition.table();
        long journalBytes = table.journalBytes(keys.bytes(), 1);
        table.journal().reserveAtOnce(journalBytes, true);
        cause = why;
        condition = when;
        try {
            sorted.sort(keys, null, table.order());
            return removeSorted(partition, sorted.distinct());
        } finally {
            condition = link -> false; // The caller's would keep a partition's rows reachable.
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
        boolean goes = current != Link.NONE && condition.test(current);
        return goes ? store(row, current, rows, row) : current;
    }
}
