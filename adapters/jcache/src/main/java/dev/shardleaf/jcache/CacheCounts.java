package dev.shardleaf.jcache;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import javax.cache.management.CacheStatisticsMXBean;

/** A cache's statistics. The standard counts hits by other rules than the table does, so only the evictions are the table's. */
final class CacheCounts implements CacheStatisticsMXBean {
    private static final long UNTIMED = 0;

    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final LongAdder puts = new LongAdder();
    private final LongAdder removals = new LongAdder();
    private final LongAdder getNanos = new LongAdder();
    private final LongAdder putNanos = new LongAdder();
    private final LongAdder removeNanos = new LongAdder();
    private final LongSupplier evictions;
    private volatile long evictionsAtClear;
    private volatile boolean enabled;

    CacheCounts(LongSupplier evictions) {
        this.evictions = evictions;
    }

    void enable(boolean on) {
        enabled = on;
    }

    /** Returns the time to pass to the other methods. While statistics are off, no clock is read and nothing is counted. */
    long start() {
        return enabled ? System.nanoTime() | 1 : UNTIMED;
    }

    void addGet(boolean hit, long started) {
        addGets(hit ? 1 : 0, hit ? 0 : 1, started);
    }

    void addGets(long found, long missed, long started) {
        if (started != UNTIMED) {
            hits.add(found);
            misses.add(missed);
            getNanos.add(System.nanoTime() - started);
        }
    }

    void addPuts(long count, long started) {
        if (started != UNTIMED && count > 0) {
            puts.add(count);
            putNanos.add(System.nanoTime() - started);
        }
    }

    void addRemovals(long count, long started) {
        if (started != UNTIMED && count > 0) {
            removals.add(count);
            removeNanos.add(System.nanoTime() - started);
        }
    }

    @Override
    public void clear() {
        List.of(hits, misses, puts, removals, getNanos, putNanos, removeNanos).forEach(LongAdder::reset);
        evictionsAtClear = evictions.getAsLong();
    }

    @Override
    public long getCacheHits() {
        return hits.sum();
    }

    @Override
    public float getCacheHitPercentage() {
        return ratio(100f * getCacheHits(), getCacheGets());
    }

    @Override
    public long getCacheMisses() {
        return misses.sum();
    }

    @Override
    public float getCacheMissPercentage() {
        return ratio(100f * getCacheMisses(), getCacheGets());
    }

    @Override
    public long getCacheGets() {
        return getCacheHits() + getCacheMisses();
    }

    @Override
    public long getCachePuts() {
        return puts.sum();
    }

    @Override
    public long getCacheRemovals() {
        return removals.sum();
    }

    @Override
    public long getCacheEvictions() {
        return evictions.getAsLong() - evictionsAtClear;
    }

    @Override
    public float getAverageGetTime() {
        return ratio(micros(getNanos), getCacheGets());
    }

    @Override
    public float getAveragePutTime() {
        return ratio(micros(putNanos), getCachePuts());
    }

    @Override
    public float getAverageRemoveTime() {
        return ratio(micros(removeNanos), getCacheRemovals());
    }

    private static float micros(LongAdder nanos) {
        return nanos.floatValue() / 1_000;
    }

    private static float ratio(float total, long count) {
        return count == 0 ? 0 : total / (float) count;
    }
}
