package dev.shardleaf.internal.room;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.partition.Expiry;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import dev.shardleaf.internal.threads.Chore;
import dev.shardleaf.internal.versions.Snapshots;
import dev.shardleaf.internal.write.RowRemover;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when expired rows are removed: in the background, on request, and for a write that needs room. Thread-safe.
 *
 * <p>It does nothing until it is {@linkplain #start started}, so a recovery and a read-only store remove no row.
 */
public final class Reclaimer {
    /** The clock may be a user's, and may jump, so the background asks it at intervals rather than sleep until a deadline. */
    private static final Duration INTERVAL = Duration.ofMillis(100);

    private static final Duration MAX_DELAY = Duration.ofSeconds(2);

    /** The gate is left, and a partition that was waited for let go, after this many rows. */
    private static final int ROWS_PER_STEP = 4096;

    /** How long to wait for a writer who is in the way. It is bounded because that one may be asleep in a closure. */
    private static final long PATIENCE_NANOS = 500_000_000;

    private static final long BACKGROUND_PATIENCE_NANOS = 20_000_000;

    private static final long NOTHING_DUE = RowFormat.NEVER;

    private final PagePool pool;
    private final Expiry expiry;
    private final Snapshots snapshots;
    private final Sweeper sweeper;
    private volatile boolean started;
    private volatile @Nullable Chore background;

    public Reclaimer(PagePool pool, Expiry expiry, PagePartitions partitions, Snapshots snapshots) {
        this.snapshots = snapshots;
        this.pool = pool;
        this.expiry = expiry;
        this.sweeper = new Sweeper(pool, partitions);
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

    /**
     * Removes some expired rows, and returns whether it or another thread removed any. It waits for no writer and needs no
     * page, so a thread inside the write gate may call it amid any write, with no latch held. It spares the partitions whose
     * turn or shape lock that thread has, but for {@code own}.
     *
     * @param own a partition that the caller holds as {@link RowRemover#remove} asks, if any
     */
    boolean reclaimSome(@Nullable LocalPartition own) {
        long now = timeIfDue();
        if (now == NOTHING_DUE) {
            return false;
        }
        long before = sweeper.removedRows();
        if (own == null) {
            sweeper.sweep(now, before + 1, null, false);
        } else {
            ReentrantLock shapeLock = own.holding().data().shapeLock;
            shapeLock.lock(); // Before the sweeper's lock, whose holder must wait for no other.
            try {
                sweeper.sweep(now, before + 1, own, false);
            } finally {
                shapeLock.unlock();
            }
        }
        return sweeper.removedRows() != before;
    }

    /**
     * Like {@link #reclaimSome}, for a write that would otherwise be refused. It waits up to half a second for the writers
     * that are in the way, so the caller must hold no index lock.
     */
    boolean reclaimPatiently() {
        long now = timeIfDue();
        return now != NOTHING_DUE && reclaim(now, 1, PATIENCE_NANOS, false);
    }

    /** Removes the rows that have expired by now, but for those that a writer or the disk holds up. The caller is outside the gates. */
    public void reclaimAll() {
        Closures.refuseIfInside();
        pool.readGate().checkNotClosed();
        reclaimAll(PATIENCE_NANOS, false);
        expiry.followClockBack();
    }

    /** Like {@link #reclaimAll}, for a caller who must not fail because the clock does. */
    public void reclaimAllIfDue() {
        if (isAnyDue()) {
            reclaimAll();
        }
    }

    /** Returns how many rows of these readable partitions have not expired. */
    public long countLive(List<LocalPartition> partitions) {
        long rows = 0;
        boolean hasDeadlines = false;
        for (LocalPartition partition : partitions) {
            rows += partition.size();
            hasDeadlines |= partition.holding().data().reader.hasDeadlines();
        }
        if (!hasDeadlines) {
            return rows;
        }
        long now = expiry.now();
        pool.readGate().enter();
        try {
            return sweeper.countLive(partitions, now);
        } finally {
            pool.readGate().leave();
        }
    }

    private void doChore() {
        reclaimAll(BACKGROUND_PATIENCE_NANOS, true);
        expiry.followClockBack();
    }

    private void reclaimAll(long patienceNanos, boolean unhurried) {
        if (!hasDeadlines()) {
            return;
        }
        long now = expiry.now();
        for (boolean more = true; more && started && pool.deadlines().earliestActive() <= now; ) {
            if (!pool.writeGate().tryEnter()) {
                return;
            }
            try {
                more = reclaim(now, ROWS_PER_STEP, patienceNanos, unhurried);
            } finally {
                snapshots.afterWrite();
                pool.writeGate().leave();
            }
        }
    }

    private boolean reclaim(long now, int rows, long patienceNanos, boolean unhurried) {
        long before = sweeper.removedRows();
        Sweeper.Leftovers left = sweeper.sweep(now, before + rows, null, unhurried);
        long giveUpAt = System.nanoTime() + patienceNanos;
        BooleanSupplier patient = () -> sweeper.removedRows() == before && System.nanoTime() - giveUpAt < 0;
        while ((left.busy != null || left.skippedRows) && !left.unrecordable && patient.getAsBoolean()) {
            LocalPartition busy = left.busy;
            if (busy == null
                    || !RowRemover.tryHolding(
                            busy, patient, () -> sweeper.sweep(now, before + rows, busy, unhurried))) {
                LockSupport.parkNanos(patienceNanos / 500);
            }
            if (sweeper.removedRows() == before) {
                left = sweeper.sweep(now, before + rows, null, unhurried);
            }
        }
        return sweeper.removedRows() != before;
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
