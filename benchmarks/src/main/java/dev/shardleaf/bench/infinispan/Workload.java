package dev.shardleaf.bench.infinispan;

import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls on a cache of a fixed number of entries. Overwrites go round all keys in an order unlike that of the load, so the
 * version that a key must have follows from the number of writes, and every read is checked against it.
 */
public final class Workload {
    public static final int VALUE_BYTES = 100;

    /** As many as a chunk of Infinispan's state transfer has. */
    private static final int IN_FLIGHT = 512;

    private static final int BATCH = 1000;

    /** A prime above any number of entries, so that its multiples reach each of them. */
    private static final long STRIDE = 1_000_000_007;

    enum Call {
        PUT("`put`"),
        PUT_ASYNC("`putAsync`, 512 in flight"),
        PUT_ALL("`putAll` of 1,000"),
        GET("`get`"),
        GET_ASYNC("`getAsync`, 512 in flight");

        final String label;

        Call(String label) {
            this.label = label;
        }

        boolean writes() {
            return this != GET && this != GET_ASYNC;
        }
    }

    private final HostCache cache;
    private final int entries;
    private final boolean keepsWrites;
    private long overwrites;
    private long reads;

    Workload(HostCache cache, int entries, boolean keepsWrites) {
        this.cache = cache;
        this.entries = entries;
        this.keepsWrites = keepsWrites;
    }

    public static byte[] value(long key, int version) {
        return Values.fill(new byte[VALUE_BYTES], key, version);
    }

    void load(int from, int to) {
        for (int first = from; first < to; first += BATCH) {
            Map<Long, byte[]> batch = new HashMap<>();
            for (int index = first; index < Math.min(to, first + BATCH); index++) {
                batch.put(Keys.at(index), value(Keys.at(index), Values.LOADED));
            }
            cache.putAll(batch);
        }
    }

    /** Makes the call, or one window of them, and returns the number of keys. */
    int perform(Call call) {
        return switch (call) {
            case PUT -> overwrite(1, cache::put);
            case PUT_ASYNC -> {
                List<CompletableFuture<?>> puts = new ArrayList<>(IN_FLIGHT);
                overwrite(IN_FLIGHT, (key, value) -> puts.add(cache.putAsync(key, value)));
                yield await(puts);
            }
            case PUT_ALL -> {
                Map<Long, byte[]> batch = new HashMap<>(2 * BATCH);
                overwrite(BATCH, batch::put);
                cache.putAll(batch);
                yield BATCH;
            }
            case GET -> {
                int turn = Keys.pick(reads++, entries);
                check(turn, cache.get(keyOf(turn)));
                yield 1;
            }
            case GET_ASYNC -> {
                List<CompletableFuture<?>> gets = new ArrayList<>(IN_FLIGHT);
                for (int i = 0; i < IN_FLIGHT; i++) {
                    int turn = Keys.pick(reads++, entries);
                    gets.add(cache.getAsync(keyOf(turn)).thenAccept(value -> check(turn, value)));
                }
                yield await(gets);
            }
        };
    }

    private int overwrite(int count, BiConsumer<Long, byte[]> put) {
        for (int i = 0; i < count; i++, overwrites++) {
            long key = keyOf((int) (overwrites % entries));
            put.accept(key, value(key, keepsWrites ? (int) (overwrites / entries) + 1 : Values.LOADED));
        }
        return count;
    }

    private long keyOf(int turn) {
        return Keys.at(turn * STRIDE % entries);
    }

    private void check(int turn, byte @Nullable [] value) {
        int version = (int) (overwrites / entries) + (turn < overwrites % entries ? 1 : 0);
        Values.check(value, VALUE_BYTES, keyOf(turn), keepsWrites ? version : Values.LOADED);
    }

    private static int await(List<CompletableFuture<?>> calls) {
        CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)).join();
        return calls.size();
    }
}
