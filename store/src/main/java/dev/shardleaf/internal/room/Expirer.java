package dev.shardleaf.internal.room;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.partition.Expiry;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.threads.Chore;
import dev.shardleaf.internal.versions.Snapshots;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides when expired rows are removed: in the background, on request, and for a write that needs room. Thread-safe.
 *
 * <p>It does nothing until it is {@linkplain #start started}, so a recovery and a read-only store remove no row.
 */
public final class Expirer {
    /** The clock may be a user's, and may jump, so the background asks it at intervals rather than sleep until a deadline. */
    private static final Duration INTERVAL = Duration.ofMillis(100);

    private static final Duration MAX_DELAY = Duration.ofSeconds(2);

    /** The gate is left after this many rows. */
    private static final int ROWS_PER_STEP = 4096;

    private static final long BACKGROUND_PATIENCE_NANOS = 20_000_000;

    private static final long NOTHING_DUE = RowFormat.NEVER;

    private final PagePool pool;
    private final Expiry expiry;
    private final Snapshots snapshots;
    private final ExpiryScan scan;
    private volatile boolean started;
    private volatile @Nullable Chore background;

    public Expirer(PagePool pool, Expiry expiry, PagePartitions partitions, Snapshots snapshots) {
        this.snapshots = snapshots;
        this.pool = pool;
        this.expiry = expiry;
        this.scan = new ExpiryScan(pool, partitions);
    }

    /** Lets rows be removed from now on: if so asked, also by a thread, which begins when the first deadline is stored. */
    public void start(boolean inBackground) {
        started = true;
        if (inBackground) {
            pool.deadlines().whenUsed(() -> {
                Chore chore =
                        new Chore("expiry", "remove expired rows", Alerts.STORE, INTERVAL, MAX_DELAY, this::doChore);
                chore.start();
                background = chore;
            });
        }
    }

    /** Removes no more rows, once those in hand have gone. */
    public void stop() {
        started = false;
        pool.deadlines().whenUsed(() -> {});
        Chore chore = background;
        if (chore != null) {
            chore.stop();
        }
    }

    /** Returns whether there may be rows to remove. It takes no lock, and reads the clock only if some row has a deadline. */
    public boolean isAnyDue() {
        return timeIfDue() != NOTHING_DUE;
    }

    /** Returns for how many milliseconds the page that has waited longest has been due, or 0. It takes no lock. */
    public long lagMillis() {
        long now = timeIfDue();
        long earliest = pool.deadlines().earliestActive();
        if (now == NOTHING_DUE || now < earliest) {
            return 0;
        }
        return now - earliest < 0 ? Long.MAX_VALUE : now - earliest;
    }

    /** Removes a few expired rows, and returns whether it or another thread removed any. The caller is inside the write gate. */
    boolean removeSome(Visit visit) {
        long now = timeIfDue();
        return now != NOTHING_DUE && scan.sweep(visit, now, 1, false);
    }

    /** Removes the rows that have expired by now, but for those that a writer or the disk holds up. The caller is outside the gates. */
    public void removeAll() {
        Closures.admitWrite(pool);
        pool.readGate().checkNotClosed();
        removeAll(Visit.PATIENCE_NANOS, false);
    }

    /** Returns how many rows of these readable partitions have not expired. */
    public long countLive(List<LocalPartition> partitions) {
        long rows = 0;
        boolean hasDeadlines = false;
        for (LocalPartition partition : partitions) {
            PartitionData shown = partition.shown().data();
            rows += shown.index.size();
            hasDeadlines |= shown.reader.hasDeadlines();
        }
        if (!hasDeadlines) {
            return rows;
        }
        long now = expiry.now();
        pool.readGate().enter();
        try {
            return scan.countLive(partitions, now);
        } finally {
            pool.readGate().leave();
        }
    }

    private void doChore() {
        removeAll(BACKGROUND_PATIENCE_NANOS, true);
    }

    private void removeAll(long patienceNanos, boolean unhurried) {
        long now = hasDeadlines() ? expiry.now() : Long.MIN_VALUE;
        Visit visit = new Visit();
        long lastRemovalAt = System.nanoTime();
        while (hasDeadlines() && pool.deadlines().earliestActive() <= now) {
            if (takeStep(visit, now, unhurried)) {
                lastRemovalAt = System.nanoTime();
                continue;
            }
            long waitedNanos = System.nanoTime() - lastRemovalAt;
            if (waitedNanos > patienceNanos || !visit.pauseIfWorthwhile(waitedNanos)) {
                break;
            }
        }
        expiry.followClockBack();
    }

    private boolean takeStep(Visit visit, long now, boolean unhurried) {
        if (!pool.writeGate().tryEnter()) {
            return false;
        }
        try {
            boolean removed = scan.sweep(visit, now, ROWS_PER_STEP, unhurried);
            snapshots.afterWrite();
            return removed;
        } finally {
            pool.writeGate().leave();
        }
    }

    private boolean hasDeadlines() {
        return started && pool.deadlines().earliestActive() != RowFormat.NEVER;
    }

    /** A clock that throws must not fail a write that has no deadline. The background reports it. */
    private long timeIfDue() {
        try {
            long now = hasDeadlines() ? expiry.now() : NOTHING_DUE;
            return pool.deadlines().earliestActive() <= now ? now : NOTHING_DUE;
        } catch (Exception e) {
            return NOTHING_DUE;
        }
    }
}
