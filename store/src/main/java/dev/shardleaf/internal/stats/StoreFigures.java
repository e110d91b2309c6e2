package dev.shardleaf.internal.stats;

import dev.shardleaf.PageKind;
import dev.shardleaf.StoreStats;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.durability.internal.DiskUse;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.meters.Meters;
import dev.shardleaf.internal.versions.Snapshots;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;

/** The {@link StoreStats} of one moment. Taking them costs by the table, not by the partition. */
public record StoreFigures(
        int pageSize,
        long usedBytes,
        long reservedBytes,
        long maxBytes,
        Map<PageKind, Long> pages,
        long hits,
        long misses,
        long expirations,
        long evictions,
        long rowsReceived,
        long rowsRolledBack,
        Duration expiryLag,
        int openSnapshots,
        long oldVersionBytes,
        long snapshotFailures,
        long commits,
        long conflicts,
        long diskBytes,
        long logBytes,
        long logBytesWritten,
        long syncs,
        Duration syncTime,
        long checkpoints,
        Duration checkpointTime,
        long checkpointFailures,
        boolean writesStopped)
        implements StoreStats {

    public static StoreFigures of(Catalog catalog, DiskUse disk) {
        PagePool pool = catalog.pool();
        Snapshots snapshots = catalog.snapshots();
        Meters meters = catalog.readMeters();
        long[] pagesByKind = pool.pagesByKind();
        long reservedBytes = pool.reservedBytes();
        // Counts that are summed while pages change hands can have a page twice.
        long usedBytes = Math.min(Arrays.stream(pagesByKind).sum() * pool.pageSize(), reservedBytes);
        return new StoreFigures(
                pool.pageSize(),
                usedBytes,
                reservedBytes,
                pool.maxBytes(),
                PageKinds.count(pagesByKind),
                meters.sum(Count.HITS),
                meters.sum(Count.MISSES),
                meters.sum(Count.EXPIRATIONS),
                meters.sum(Count.EVICTIONS),
                meters.sum(Count.ROWS_RECEIVED),
                meters.sum(Count.ROWS_ROLLED_BACK),
                Duration.ofMillis(catalog.room().expirer().lagMillis()),
                snapshots.openCount(),
                snapshots.oldVersionBytes(),
                snapshots.failures.sum(),
                snapshots.commits.sum(),
                snapshots.conflicts.sum(),
                disk.diskBytes(),
                disk.logBytes(),
                disk.logBytesWritten(),
                disk.syncs().count(),
                Duration.ofNanos(disk.syncs().nanos()),
                disk.checkpoints().count(),
                Duration.ofNanos(disk.checkpoints().nanos()),
                disk.checkpointFailures(),
                disk.stopped());
    }

    @Override
    public String toString() {
        return "StoreStats" + Getters.values(StoreStats.class, this);
    }
}
