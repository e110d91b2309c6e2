package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.page.DeadlineTree;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.encoding.Deadlines;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A store's time, by which its rows expire. Times are milliseconds since 1970. Thread-safe.
 *
 * <p>When the clock steps back, the store's time stands still, so that no expired row shows again. It follows the clock back as soon
 * as those rows have been removed. Standing still until the clock has caught up would be simpler, but a clock that was a year ahead
 * for a moment would then stop all expiry for a year.
 */
public final class Expiry {
    /**
     * A backup cannot remove its expired rows. Time stands still for them too, unless the step is longer than this: the clock was then
     * wrong, and the backup would hide live rows, and remove them once it is promoted.
     */
    private static final long LONGEST_WAIT_FOR_BACKUPS = TimeUnit.HOURS.toMillis(1);

    private final DeadlineTree deadlines;
    private Runnable removeExpired = () -> {};

    /** The latest time by which a row may have been found expired. */
    private final AtomicLong latest = new AtomicLong(Long.MIN_VALUE);

    private volatile InstantSource clock = InstantSource.system();

    public Expiry(PagePool pool) {
        this.deadlines = pool.deadlines();
    }

    /** Sets what removes every expired row and then calls {@link #followClockBack}. No one else may be using the store yet. */
    public void removeWith(Runnable remover) {
        removeExpired = remover;
    }

    public void useClock(InstantSource source) {
        clock = source;
    }

    /** Returns the store's time, which is always before {@link RowFormat#NEVER}. It throws what the clock throws. */
    public long now() {
        long reading = readClock();
        long time = latest.get();
        return reading > time && deadlines.isUsed()
                ? latest.accumulateAndGet(reading, Math::max)
                : Math.max(reading, time);
    }

    /** Returns what {@link #now} has last returned, once any row has a deadline. It reads no clock. */
    public long lastReading() {
        return latest.get();
    }

    /** Returns an earlier reading of {@link #now}, or the store's time if that has since been set back. It reads no clock. */
    public long noLaterThan(long reading) {
        return Math.min(reading, latest.get());
    }

    /** Returns whether a row with this deadline has expired. It reads no clock for {@link RowFormat#NEVER}. */
    public boolean hasPassed(long deadline) {
        return deadline != RowFormat.NEVER && deadline <= now();
    }

    /** Returns the deadline for a row that is to live for a positive time. It reads no clock for {@link RowFormat#NEVER}. */
    public long deadlineIn(long millis) {
        if (millis == RowFormat.NEVER) {
            return RowFormat.NEVER;
        }
        long reading = readClock();
        return reading > RowFormat.NEVER - millis ? RowFormat.NEVER : notYetPassed(reading + millis);
    }

    /** Returns the deadline for a row that is to live until this instant of the clock. */
    public long deadlineAt(Instant instant) {
        long deadline = Deadlines.of(instant);
        return deadline <= latest.get() && deadline > readClock() ? notYetPassed(deadline) : deadline;
    }

    /** Sets the store's time back to the clock's, if that is earlier and no expired row would show again. */
    public void followClockBack() {
        long time = latest.get();
        long reading = time == Long.MIN_VALUE ? time : readClock();
        if (reading < time) {
            synchronized (deadlines) { // No new deadline gets in between.
                boolean waitsForBackups = reading + LONGEST_WAIT_FOR_BACKUPS >= time;
                if (deadlines.nextDue(0, time, waitsForBackups) == DeadlineTree.NO_GROUP) {
                    latest.compareAndSet(time, reading);
                }
            }
        }
    }

    /** Takes a deadline that the clock has not reached. While the store's time is past it, a new row would be lost at once. */
    private long notYetPassed(long deadline) {
        if (deadline <= latest.get() && !Closures.isInside()) {
            removeExpired.run();
        }
        return Math.max(deadline, latest.get() + 1);
    }

    private long readClock() {
        return Math.min(clock.millis(), RowFormat.NEVER - 1);
    }
}
