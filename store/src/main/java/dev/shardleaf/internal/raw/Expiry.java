package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.core.internal.RowFormat;
import dev.shardleaf.internal.versions.Snapshots;
import java.time.InstantSource;

/** A store's clock, and what removes the rows that expire by it. Times are milliseconds since 1970. Thread-safe. */
public final class Expiry {
    private final Reclaimer reclaimer;
    private volatile InstantSource clock = InstantSource.system();

    Expiry(PagePool pool, PagePartitions partitions, Snapshots snapshots) {
        this.reclaimer = new Reclaimer(pool, this, partitions, snapshots);
    }

    public Reclaimer reclaimer() {
        return reclaimer;
    }

    public void useClock(InstantSource source) {
        clock = source;
    }

    /** Reads the clock, and throws what that throws. The answer is always before {@link RowFormat#NEVER}. */
    public long now() {
        return Math.min(clock.millis(), RowFormat.NEVER - 1);
    }

    /** Returns whether a row with this deadline has expired. It reads no clock for {@link RowFormat#NEVER}. */
    public boolean hasPassed(long deadline) {
        return deadline != RowFormat.NEVER && deadline <= now();
    }

    /** Returns the deadline that is a positive time from now. It reads no clock for {@link RowFormat#NEVER}. */
    public long deadlineIn(long millis) {
        if (millis == RowFormat.NEVER) {
            return RowFormat.NEVER;
        }
        long now = now();
        return now > RowFormat.NEVER - millis ? RowFormat.NEVER : now + millis;
    }
}
