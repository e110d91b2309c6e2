package dev.shardleaf;

import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.raw.Expiry;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when told to, counts its readings, and can be broken. */
public final class TestClock implements InstantSource {
    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private final AtomicLong millis = new AtomicLong(START.toEpochMilli());
    private final AtomicLong readings = new AtomicLong();
    private volatile boolean broken;

    /** Opens a store in memory that has no background thread, so that a test decides when expired rows go. */
    public Store openWithoutThread(long maxBytes, int pageBytes) {
        return adopt(new LocalStore(maxBytes, pageBytes));
    }

    /** Gives a store that was not opened by a builder this clock, and no background thread. */
    public Store adopt(Store store) {
        Expiry expiry = LocalStore.catalogOf(store).expiry();
        expiry.useClock(this);
        expiry.reclaimer().start(false);
        return store;
    }

    public void advance(Duration time) {
        millis.addAndGet(time.toMillis());
    }

    public long readings() {
        return readings.get();
    }

    public void setBroken(boolean isBroken) {
        broken = isBroken;
    }

    @Override
    public Instant instant() {
        readings.incrementAndGet();
        if (broken) {
            throw new DateTimeException("The clock is broken.");
        }
        return Instant.ofEpochMilli(millis.get());
    }
}
