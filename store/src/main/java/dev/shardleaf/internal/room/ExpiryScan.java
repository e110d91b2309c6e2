package dev.shardleaf.internal.room;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.page.DeadlineTree;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.freelist.internal.DueGroup;
import dev.shardleaf.freelist.internal.PageKeys;
import dev.shardleaf.internal.partition.Expiry;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.Ranking;
import dev.shardleaf.internal.read.KeptRows;
import dev.shardleaf.internal.write.Condition;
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
final class ExpiryScan {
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

    ExpiryScan(PagePool pool, PagePartitions partitions) {
        this.deadlines = pool.deadlines();
        this.partitions = partitions;
        this.due = new DueGroup(pool);
    }

    /**
     * Removes expired rows until so many have gone, or every due page has been tried. Returns whether it or another thread removed any.
     *
     * @param unhurried whether a table whose listener is behind is left for later, so that its queue stays short
     */
    boolean sweep(Visit visit, long now, int rows, boolean unhurried) {
        long before = removedRows.get();
        int first = firstGroup;
        try {
            for (int lap = 0; lap < 2; lap++) {
                int group = deadlines.nextDue(lap == 0 ? first : 0, now, false);
                while (group != DeadlineTree.NO_GROUP && (lap == 0 || group < first)) {
                    sweepGroup(visit, group, now, unhurried);
                    if (removedRows.get() - before >= rows) {
                        firstGroup = group + 1;
                        return true;
                    }
                    group = deadlines.nextDue(group + 1, now, false);
                }
            }
        } catch (StorageException e) {
            // Expired rows are absent anyway, so they can wait for the disk.
        }
        return removedRows.get() != before;
    }

    /** Returns how many rows of these partitions have not expired, which is exact while no one but a sweep writes. */
    long countLive(List<LocalPartition> counted, long now) {
        Set<LocalPartition> wanted = Set.copyOf(counted);
        visiting.lock();
        try {
            long rows = counted.stream()
                    .mapToLong(partition -> countShown(partition, now))
                    .sum();
            int group = deadlines.nextDue(0, now, true);
            for (; group != DeadlineTree.NO_GROUP; group = deadlines.nextDue(group + 1, now, true)) {
                for (due.begin(group, now); due.nextOwner(); ) {
                    LocalPartition partition = findOrPark();
                    if (partition != null
                            && wanted.contains(partition)
                            && partition.holding().isReadable()) {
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

    /** The old rows of a backup that is being copied anew are in no partition's pages, so their deadlines have to be read. */
    private static long countShown(LocalPartition partition, long now) {
        PartitionData data = partition.shown().data();
        long[] count = {data.index.size()};
        if (!partition.holding().isReadable() && data.reader.hasDeadlines()) {
            new KeptRows().read(partition, data, rows -> {
                for (int row = 0; row < rows.size(); row++) {
                    count[0] -= rows.deadline(row) <= now ? 1 : 0;
                }
            });
        }
        return count[0];
    }

    private void sweepGroup(Visit visit, int group, long now, boolean unhurried) {
        visiting.lock();
        try {
            for (due.begin(group, now); due.nextOwner(); ) {
                LocalPartition partition = findOrPark();
                if (partition != null
                        && partition.state() == PartitionState.OWNING
                        && !(unhurried && partition.table().listeners().isBehind())) {
                    visit.run(partition, true, Visit.PATIENCE_NANOS, () -> sweepPages(visit, partition, now));
                }
            }
            due.end();
        } finally {
            visiting.unlock();
        }
    }

    private boolean sweepPages(Visit visit, LocalPartition partition, long now) {
        PartitionData data = partition.holding().data();
        expired.clear();
        due.listExpired(data.heap, now, expired);
        // A writer may have renewed a row since it was listed, and the time may have gone back.
        Expiry expiry = partition.table().expiry();
        Condition isStillExpired =
                (row, link, unused) -> link != Link.NONE && data.reader.deadline(link) <= expiry.noLaterThan(now);
        removedRows.addAndGet(remover.remove(partition, expired.keys(), Change.Cause.EXPIRED, isStillExpired));
        Ranking ranking = partition.table().ranking();
        if (ranking != null) {
            ranking.noteExpired(partition.table(), expired.keys());
        }
        if (due.countExpired(data.heap, now) > 0) { // A writer was at its entry.
            visit.waitFor(null, Visit.PATIENCE_NANOS);
        }
        return true;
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
