package dev.shardleaf;

import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.partition.Expiry;
import dev.shardleaf.internal.threads.Crew;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A clock that moves only when told to, counts its readings, and can be broken. */
public final class TestClock implements InstantSource {
    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private final AtomicLong millis = new AtomicLong(START.toEpochMilli());
    private final AtomicLong readings = new AtomicLong();
    private volatile @Nullable Exception failure;

    /** Opens a store in memory that has no background thread, so that a test decides when expired rows go. */
    public Store openWithoutThread(long maxBytes, int pageBytes) {
        return adopt(new LocalStore(maxBytes, pageBytes));
    }

    /** Gives a store that was not opened by a builder this clock, and no background thread. */
    public Store adopt(Store store) {
        Expiry expiry = LocalStore.catalogOf(store).expiry();
        expiry.useClock(this);
        LocalStore.catalogOf(store).room().expirer().start(false);
        return store;
    }

    public void advance(Duration time) {
        millis.addAndGet(time.toMillis());
    }

    public long readings() {
        return readings.get();
    }

    /** Has each reading throw this, even if it is checked. Null mends the clock. */
    public void failWith(@Nullable Exception thrown) {
        failure = thrown;
    }

    @Override
    public Instant instant() {
        readings.incrementAndGet();
        Exception thrown = failure;
        if (thrown != null) {
            throw Crew.rethrow(thrown);
        }
        return Instant.ofEpochMilli(millis.get());
    }
}
