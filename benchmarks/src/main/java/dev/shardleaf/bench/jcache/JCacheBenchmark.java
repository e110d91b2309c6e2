package dev.shardleaf.bench.jcache;

import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Peers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.cache.Cache;
import javax.cache.CacheManager;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * One provider with one shape of entry. The {@link #CALLS} take turns iteration by iteration, on one loaded cache. Keys and batches are
 * made beforehand, so that only the provider is timed.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 16, time = 250, timeUnit = TimeUnit.MILLISECONDS) // Whole rounds of the calls.
@Measurement(iterations = 20, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up methods.
public class JCacheBenchmark {
    static final List<String> CALLS = List.of("get", "put", "getAll", "putAll");
    static final int BATCH = 1_000;

    private static final int ROOM_PER_ENTRY = 1_024;

    @Param("Shardleaf")
    public String provider;

    @Param("LONG_BYTES")
    public EntryShape shape;

    @Param("500000")
    public int entries;

    private final List<Map<Object, Object>> batches = new ArrayList<>();
    private Cache<Object, Object> cache;
    private String call;
    private int iterations;
    private int nextBatch;

    /** JMH reports the time for each of these. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.OPERATIONS)
    public static class Done {
        public long keys;
    }

    @Setup(Level.Trial)
    @SuppressWarnings("unchecked")
    public void load() throws ReflectiveOperationException {
        CacheMaker maker = provider.equals("Shardleaf")
                ? new ShardleafMaker()
                : Peers.load(provider + "Maker", CacheMaker.class)
                        .getConstructor()
                        .newInstance();
        cache = (Cache<Object, Object>)
                maker.make(shape.keyType, shape.valueType, (64L << 20) + (long) entries * ROOM_PER_ENTRY);
        for (int index = 0; index < entries; index++) {
            cache.put(shape.key(index), shape.value(index));
        }
        for (long draw = 0; draw < entries; ) {
            Map<Object, Object> batch = new LinkedHashMap<>();
            while (batch.size() < BATCH) {
                int index = Keys.pick(draw++, entries);
                batch.put(shape.key(index), shape.value(index));
            }
            batches.add(batch);
        }
    }

    @Setup(Level.Iteration)
    public void changeCall() {
        call = CALLS.get(iterations++ % CALLS.size());
    }

    @Benchmark
    public void work(Done done, Blackhole results) {
        Map<Object, Object> batch = batches.get(nextBatch++ % batches.size());
        switch (call) {
            case "get" -> batch.keySet().forEach(key -> results.consume(Objects.requireNonNull(cache.get(key))));
            case "put" -> batch.forEach(cache::put);
            case "getAll" -> results.consume(cache.getAll(batch.keySet()));
            default -> cache.putAll(batch);
        }
        done.keys += BATCH;
    }

    @TearDown(Level.Trial)
    public void checkAndClose() {
        try (CacheManager manager = cache.getCacheManager()) {
            for (Map<Object, Object> batch : batches) {
                Map<Object, Object> found = cache.getAll(batch.keySet());
                batch.forEach((key, value) -> {
                    if (!Objects.deepEquals(found.get(key), value)) {
                        throw new IllegalStateException(provider + " has lost or changed the value of " + key + ".");
                    }
                });
            }
        }
    }
}
