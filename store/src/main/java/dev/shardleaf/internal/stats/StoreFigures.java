package dev.shardleaf.internal.stats;

import dev.shardleaf.StoreStats;
import dev.shardleaf.durability.internal.DiskUse;
import dev.shardleaf.internal.catalog.Catalog;
import java.time.Duration;

/** The {@link StoreStats} of one moment. Taking them costs by the table, not by the partition. */
public final class StoreFigures extends Figures implements StoreStats {
    private final long reservedBytes;
    private final long maxBytes;
    private final Duration expiryLag;
    private final int openSnapshots;
    private final long oldVersionBytes;
    private final long snapshotFailures;
    private final long commits;
    private final long conflicts;
    private final DiskUse disk;

    public StoreFigures(Catalog catalog, DiskUse disk) {
        super(catalog.pool().pageSize(), catalog.pool().pagesByKind(), catalog.readMeters());
        this.reservedBytes = catalog.pool().reservedBytes();
        this.maxBytes = catalog.pool().maxBytes();
        this.expiryLag = Duration.ofMillis(catalog.room().expirer().lagMillis());
        this.openSnapshots = catalog.snapshots().openCount();
        this.oldVersionBytes = catalog.snapshots().oldVersionBytes();
        this.snapshotFailures = catalog.snapshots().failures();
        this.commits = catalog.snapshots().commits();
        this.conflicts = catalog.snapshots().conflicts();
        this.disk = disk;
    }

    /** Counts that are summed while pages change hands can have a page twice. */
    @Override
    public long usedBytes() {
        return Math.min(super.usedBytes(), reservedBytes);
    }

    @Override
    public long reservedBytes() {
        return reservedBytes;
    }

    @Override
    public long maxBytes() {
        return maxBytes;
    }

    @Override
    public int pageSize() {
        return pageBytes;
    }

    @Override
    public Duration expiryLag() {
        return expiryLag;
    }

    @Override
    public int openSnapshots() {
        return openSnapshots;
    }

    @Override
    public long oldVersionBytes() {
        return oldVersionBytes;
    }

    @Override
    public long snapshotFailures() {
        return snapshotFailures;
    }

    @Override
    public long commits() {
        return commits;
    }

    @Override
    public long conflicts() {
        return conflicts;
    }

    @Override
    public long diskBytes() {
        return disk.diskBytes();
    }

    @Override
    public long logBytes() {
        return disk.logBytes();
    }

    @Override
    public long logBytesWritten() {
        return disk.logBytesWritten();
    }

    @Override
    public long syncs() {
        return disk.syncs().count();
    }

    @Override
    public Duration syncTime() {
        return Duration.ofNanos(disk.syncs().nanos());
    }

    @Override
    public long checkpoints() {
        return disk.checkpoints().count();
    }

    @Override
    public Duration checkpointTime() {
        return Duration.ofNanos(disk.checkpoints().nanos());
    }

    @Override
    public long checkpointFailures() {
        return disk.checkpointFailures();
    }

    @Override
    public boolean writesStopped() {
        return disk.stopped();
    }

    @Override
    public String toString() {
        return "StoreStats" + Getters.values(StoreStats.class, this);
    }
}
