package dev.shardleaf.internal.raw;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.DeadlineTree;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.freelist.internal.DueGroup;
import dev.shardleaf.freelist.internal.PageKeys;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Visits the pages that are due, a group at a time, to remove or count their expired rows. Thread-safe, inside a gate.
 *
 * <p>Visits take turns on one lock, so that a count never sees half a removal. Whoever holds it only tries other locks, so
 * anyone may wait for it while holding their own.
 */
final class Sweeper {
    /** What a sweep could not remove. */
    static final class Leftovers {
        /** A partition with due pages that another thread held whole. */
        @Nullable
        LocalPartition busy;

        /** Whether an expired row stayed, because a writer was at its entry. */
        boolean skippedRows;

        /** Whether the disk refused, which ends the sweep. */
        boolean unrecordable;
    }

    private final DeadlineTree deadlines;
    private final PagePartitions partitions;

    /** Fair, so that a long sweep lets others in after each group. */
    private final ReentrantLock visiting = new ReentrantLock(true);

    private final AtomicLong removedRows = new AtomicLong();

    // Guarded by the lock.
    private final DueGroup due;
    private final PageKeys expired = new PageKeys();
    private final RowRemover remover = new RowRemover();

    /** Where the last sweep had enough, so that the next does not go over the same busy pages first. */
    private volatile int firstGroup;

    Sweeper(PagePool pool, PagePartitions partitions) {
        this.deadlines = pool.deadlines();
        this.partitions = partitions;
        this.due = new DueGroup(pool);
    }

    /** Returns how many rows all sweeps have removed. */
    long removedRows() {
        return removedRows.get();
    }

    /**
     * Removes expired rows until {@link #removedRows} reaches the goal, or every due page has been tried.
     *
     * @param held a partition that the caller holds as {@link RowRemover#tryHolding} does
     * @param unhurried whether a table whose listener is behind is left for later, so that its queue stays short
     */
    Leftovers sweep(long now, long goal, @Nullable LocalPartition held, boolean unhurried) {
        Leftovers left = new Leftovers();
        if (visiting.isHeldByCurrentThread()) {
            return left; // A hook is allocating.
        }
        int first = firstGroup;
        for (int lap = 0; lap < 2; lap++) {
            int group = deadlines.nextDue(lap == 0 ? first : 0, now, false);
            while (group != DeadlineTree.NO_GROUP && (lap == 0 || group < first)) {
                sweepGroup(group, now, held, unhurried, left);
                if (removedRows() >= goal || left.unrecordable) {
                    firstGroup = group + 1;
                    return left;
                }
                group = deadlines.nextDue(group + 1, now, false);
            }
        }
        return left;
    }

    /** Returns how many rows of these partitions have not expired, which is exact while no one but a sweep writes. */
    long countLive(List<LocalPartition> counted, long now) {
        Set<LocalPartition> wanted = Set.copyOf(counted);
        visiting.lock();
        try {
            long rows = counted.stream().mapToLong(LocalPartition::size).sum();
            int group = deadlines.nextDue(0, now, true);
            for (; group != DeadlineTree.NO_GROUP; group = deadlines.nextDue(group + 1, now, true)) {
                for (due.begin(group, now); due.nextOwner(); ) {
                    LocalPartition partition = findOrPark();
                    if (partition != null && wanted.contains(partition)) {
                        rows -= due.countExpired(partition.holding().data().heap, now);
                    }
                }
                due.end();
            }
            return Math.max(0, rows);
        } finally {
            visiting.unlock();
        }
    }

    private void sweepGroup(int group, long now, @Nullable LocalPartition held, boolean unhurried, Leftovers left) {
        visiting.lock();
        try {
            for (due.begin(group, now); due.nextOwner(); ) {
                LocalPartition partition = findOrPark();
                if (partition == null
                        || partition.state() != PartitionState.OWNING
                        || (unhurried && partition.table().listeners().isBehind())) {
                    continue;
                }
                if (partition == held) {
                    sweepPages(partition, now, left);
                } else if (!RowRemover.isBeingWritten(partition)
                        && !RowRemover.tryHolding(partition, () -> false, () -> sweepPages(partition, now, left))) {
                    left.busy = partition;
                }
            }
            due.end();
        } finally {
            visiting.unlock();
        }
    }

    private void sweepPages(LocalPartition partition, long now, Leftovers left) {
        PartitionData data = partition.holding().data();
        expired.clear();
        due.listExpired(data.heap, now, expired);
        Expiry expiry = partition.table().expiry(); // If the time goes back during a sweep, new rows must not look expired.
        try {
            removedRows.addAndGet(remover.remove(
                    partition, expired.keys(), Change.Cause.EXPIRED, link -> data.reader.deadline(link) <= expiry.noLaterThan(now)));
        } catch (StorageException e) { // Expired rows are absent anyway, so they can wait for the disk.
            left.unrecordable = true;
            return;
        }
        partition.table().eviction().noteExpired(partition.table(), expired.keys());
        left.skippedRows |= due.countExpired(data.heap, now) > 0;
    }

    /** Returns the partition of the current owner, if it has one, and parks its pages unless it may remove their rows. */
    private @Nullable LocalPartition findOrPark() {
        LocalPartition partition = partitions.ofOwner(due.ownerId());
        if (partition == null || partition.state() != PartitionState.OWNING) {
            due.park();
        }
        return partition;
    }
}
