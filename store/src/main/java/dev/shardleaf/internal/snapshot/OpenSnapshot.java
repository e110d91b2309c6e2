package dev.shardleaf.internal.snapshot;

import dev.shardleaf.PartitionStateException;
import dev.shardleaf.SnapshotTooOldException;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.Overlay;
import dev.shardleaf.internal.threads.Abandoned;
import dev.shardleaf.internal.versions.Generation;
import dev.shardleaf.internal.versions.History;
import dev.shardleaf.internal.versions.HistoryReader;
import dev.shardleaf.internal.versions.PartitionTimeline;
import dev.shardleaf.internal.versions.Viewpoint;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An open snapshot. If it becomes unreachable without being closed, that is logged, and it is closed. Thread-safe. */
public final class OpenSnapshot implements Overlay, AutoCloseable {
    private static volatile boolean anyLeaked;

    final Catalog catalog;
    final Viewpoint viewpoint;
    private final long clockMillis;
    private final Cleaner.Cleanable leakCheck;

    /**
     * Opens a snapshot.
     *
     * @param what names it in messages
     * @param traced whether to take a stack trace, for the warning if it is never closed. That costs microseconds. After a first
     *     leak it is always taken.
     */
    public OpenSnapshot(Catalog catalog, String what, boolean traced) {
        Throwable origin = traced || anyLeaked ? new Throwable("It was opened here.") : null;
        this.catalog = catalog;
        this.viewpoint = catalog.openSnapshot(what);
        try {
            this.clockMillis = catalog.expiry().now();
            this.leakCheck = Abandoned.CLEANER.register(this, leakCheck(viewpoint, origin));
        } catch (Throwable e) {
            viewpoint.close();
            throw e;
        }
    }

    /** Throws if the snapshot has been closed or has failed. If it returns, what was read before the call is valid. */
    public void checkOpen() {
        try {
            viewpoint.checkOpen();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Throws unless the snapshot is open and has this table. */
    public void check(RawTable table) {
        checkOpen();
        if (table.pool() != catalog.pool()) {
            throw new IllegalArgumentException(
                    "Table '" + table.name() + "' is of another store. Use a snapshot or transaction of that one.");
        }
        if (table.history().wasDroppedBefore(viewpoint)) {
            table.checkOpen();
        }
        table.checkCanPlaceKeys();
    }

    @Override
    public void close() {
        try {
            viewpoint.close();
            leakCheck.clean();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    public boolean isClosed() {
        return viewpoint.isClosed();
    }

    @Override
    public Generation rowsOf(LocalPartition partition) {
        PartitionTimeline.Era era = partition.timeline().at(viewpoint);
        Generation generation = era.generation;
        if (generation == null) {
            throw new PartitionStateException(
                    ("Partition %d of table '%s' was %s when this snapshot or transaction began, so it cannot be read."
                                    + " Begin a new one where the partition is complete.")
                            .formatted(partition.number(), partition.table().name(), era.state),
                    partition.number(),
                    era.state);
        }
        return generation;
    }

    @Override
    public boolean apply(LocalPartition partition, RowList keys, int key, RowBuffer found, int row) {
        Generation generation = rowsOf(partition);
        History history = generation.historySince(viewpoint);
        if (history != null) {
            try (HistoryReader reader = HistoryReader.borrow()) {
                RowBuffer old = reader.rewind(viewpoint, generation, history, keys, key);
                if (old != null) {
                    found.truncate(row);
                    found.addAll(old);
                }
            }
        }
        checkOpen();
        if (row == found.size() && generation.mayHaveLost(viewpoint, keys, key)) {
            throw lostRows(partition, "tell whether it had this key");
        }
        return row < found.size() && shows(found, row);
    }

    /** Throws if eviction has taken rows of a partition from the snapshot, so that what was scanned may have gaps. */
    void checkComplete(LocalPartition partition) {
        if (rowsOf(partition).hasLostRows(viewpoint)) {
            throw lostRows(partition, "scan the table");
        }
    }

    /** Returns whether a partition was readable when the snapshot opened. */
    boolean canRead(LocalPartition partition) {
        return partition.timeline().at(viewpoint).generation != null;
    }

    /** Returns whether a row is a put that had not expired when the snapshot opened. */
    boolean shows(RowList rows, int row) {
        return !rows.isRemoval(row) && rows.deadline(row) > clockMillis;
    }

    private SnapshotTooOldException lostRows(LocalPartition partition, String action) {
        return new SnapshotTooOldException(
                ("The %s cannot %s: the store was full, and evicted rows of table '%s' to keep its old versions. Its other"
                                + " reads still work. A new one can read this. Close snapshots sooner, or raise maxMemory.")
                        .formatted(viewpoint.what, action, partition.table().name()));
    }

    /** Returns what runs once the snapshot is unreachable, and so must not refer to it. */
    private static Runnable leakCheck(Viewpoint viewpoint, @Nullable Throwable origin) {
        String thread = Thread.currentThread().getName();
        long openedMillis = System.currentTimeMillis();
        return () -> {
            if (!viewpoint.isClosed()) {
                anyLeaked = true;
                viewpoint.close();
                Alerts.STORE.warn(
                        ("A %s that thread '%s' opened at %s was never closed, and kept old versions until now. Open it in"
                                        + " a try-with-resources statement.")
                                .formatted(viewpoint.what, thread, Instant.ofEpochMilli(openedMillis)),
                        origin);
            }
        };
    }
}
