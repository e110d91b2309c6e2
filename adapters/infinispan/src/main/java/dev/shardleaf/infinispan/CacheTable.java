package dev.shardleaf.infinispan;

import dev.shardleaf.Cursor;
import dev.shardleaf.Table;
import io.reactivex.rxjava3.core.Emitter;
import io.reactivex.rxjava3.core.Flowable;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.infinispan.commons.util.IntSet;
import org.infinispan.commons.util.IntSets;
import org.infinispan.expiration.ExpirationManager;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntry;
import org.jspecify.annotations.Nullable;

/** A started cache's table, in Infinispan's terms. Each method does its work on the calling thread. Thread-safe. */
final class CacheTable<K, V> {
    private final Pool pool;
    private final Table<byte[], byte[]> table;
    private final EntryFormat<K, V> format;
    private final Arrivals arrivals;
    private final ExpiredRows expired;

    /** Segments that the node has given up, and whose rows may still be here. */
    private final Set<Integer> undropped = ConcurrentHashMap.newKeySet();

    private CacheTable(Pool pool, InitializationContext context, UnaryOperator<byte[]> digest) {
        this.pool = pool;
        this.table = Segments.openTable(pool.store(), context);
        this.format = new EntryFormat<>(context, table.maxKeyBytes(), digest);
        this.arrivals = new Arrivals(
                new BatchWriter(pool.store(), table)::write, table.options().partitions(), Arrivals.in(context));
        this.expired = new ExpiredRows(
                pool.store(), table, context.getTimeService()::wallClockTime, () -> callReaper(context));
    }

    static <K, V> CacheTable<K, V> open(InitializationContext context, UnaryOperator<byte[]> digest) {
        Pool pool = Pool.join(context);
        try {
            return new CacheTable<>(pool, context, digest);
        } catch (Throwable e) {
            pool.leave(context.getCache().getName());
            throw e;
        }
    }

    Pool pool() {
        return pool;
    }

    EntryFormat<K, V> format() {
        return format;
    }

    @Nullable
    MarshallableEntry<K, V> load(int segment, Object key) {
        byte[] value = find(segment, key);
        return value == null ? null : format.decodeEntry(key, value, true);
    }

    boolean contains(int segment, Object key) {
        return find(segment, key) != null;
    }

    void write(List<Write> writes) {
        expired.beforeWriting(writes);
        arrivals.write(writes);
        expired.afterWriting(writes);
    }

    /** Infinispan calls this for each new topology, with all the segments whose writes the node takes. */
    void addSegments(IntSet segments) {
        drop(IntSets.from(segments.intStream().filter(undropped::contains).iterator()));
        Segments.own(table, segments);
        arrivals.forgetArrived();
    }

    /**
     * Returns the task that drops the segments, to be run in its turn. Infinispan only logs it if that fails or never runs,
     * so they are also noted, and dropped before they return. Their rows would be stale by then.
     */
    Runnable removing(IntSet segments) {
        undropped.addAll(segments);
        return () -> {
            drop(segments);
            arrivals.forgetArrived();
        };
    }

    /** Returns the task that clears the cache, to be run in its turn. */
    Runnable clearing() {
        return arrivals.clearing(table::clear);
    }

    long size(IntSet segments) {
        return Segments.size(table, segments);
    }

    Flowable<K> keys(IntSet segments, @Nullable Predicate<? super K> filter) {
        return scan(segments, filter, (key, row) -> key);
    }

    Flowable<MarshallableEntry<K, V>> entries(
            IntSet segments, @Nullable Predicate<? super K> filter, boolean withValues) {
        return scan(segments, filter, (key, row) -> format.decodeEntry(key, row.value(), withValues));
    }

    Flowable<MarshallableEntry<K, V>> purgeExpired() {
        return expired.take()
                .map(row -> format.decodeEntry(format.decodeKey(row.getKey(), row::getValue), row.getValue(), true));
    }

    /** Leaves the pool, and takes the entries along unless a directory is to keep them. */
    void close(boolean destroy) {
        try {
            expired.close();
            if (destroy || !pool.hasDirectory()) {
                pool.store().dropTable(table.name());
            }
        } finally {
            pool.leave(table.name());
        }
    }

    /**
     * {@code runBlocking} would not do. It goes by the thread's group, which the listener's thread has from the blocking
     * thread that started it, and so would run the reaper there, where its removals wait for the listener.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // It fails only if the cache is stopping.
    private static void callReaper(InitializationContext context) {
        ExpirationManager<?, ?> reaper = context.getCache().getAdvancedCache().getExpirationManager();
        CompletableFuture.runAsync(
                reaper::processExpiration, context.getBlockingManager().asExecutor("shardleaf-expired"));
    }

    private void drop(IntSet segments) {
        Segments.drop(table, segments);
        undropped.removeAll(segments);
    }

    private byte @Nullable [] find(int segment, Object key) {
        EntryFormat.Key encoded = format.encodeKey(segment, key);
        byte[] value = Segments.get(table, encoded.row());
        return value != null && encoded.owns(value) ? value : null;
    }

    private <T> Flowable<T> scan(
            IntSet segments, @Nullable Predicate<? super K> filter, BiFunction<K, Cursor<byte[], byte[]>, T> result) {
        return Flowable.generate(
                () -> new SegmentScan(table, segments),
                (SegmentScan scan, Emitter<T> emitter) -> {
                    for (Cursor<byte[], byte[]> row = scan.next(); row != null; row = scan.next()) {
                        K key = format.decodeKey(row.key(), row::value);
                        if (filter == null || filter.test(key)) {
                            emitter.onNext(result.apply(key, row));
                            return;
                        }
                    }
                    emitter.onComplete();
                },
                SegmentScan::close);
    }
}
