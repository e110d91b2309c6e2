package dev.shardleaf.jcache;

import static dev.shardleaf.jcache.Managers.untyped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryUpdatedListener;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import javax.cache.processor.EntryProcessor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.interceptor.SimpleKey;

/** Callers that meet, and application code that calls back into the caches. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class CacheConcurrencyTest {
    private record FunctionLoader(UnaryOperator<Object> function) implements CacheLoader<Object, Object> {
        @Override
        public Object load(Object key) {
            return function.apply(key);
        }

        @Override
        public Map<Object, Object> loadAll(Iterable<?> keys) {
            Map<Object, Object> values = new HashMap<>();
            keys.forEach(key -> values.put(key, load(key)));
            return values;
        }
    }

    private record Recorder(BlockingQueue<String> heard)
            implements CacheEntryCreatedListener<Object, Object>,
                    CacheEntryUpdatedListener<Object, Object>,
                    CacheEntryExpiredListener<Object, Object> {
        @Override
        public void onCreated(Iterable<CacheEntryEvent<?, ?>> events) {
            events.forEach(event -> heard.add(event.getEventType() + " " + event.getKey() + " " + event.getValue()));
        }

        @Override
        public void onUpdated(Iterable<CacheEntryEvent<?, ?>> events) {
            onCreated(events);
        }

        @Override
        public void onExpired(Iterable<CacheEntryEvent<?, ?>> events) {
            onCreated(events);
        }
    }

    @RegisterExtension
    final Managers managers = new Managers();

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void endThreads() {
        threads.shutdownNow();
    }

    static Stream<Object> keys() {
        return Stream.of("plain", new SimpleKey("serialized"));
    }

    @Test
    void noIncrementIsLostBetweenBatchesInAnyOrder() {
        var cache = untyped(managers.restart(), "c");
        List<Object> keys = List.of(1, "two", new SimpleKey(0, 31), new SimpleKey(1, 0));
        EntryProcessor<Object, Object, Object> increment = (entry, arguments) -> {
            entry.setValue(entry.exists() ? (Integer) entry.getValue() + 1 : 1);
            return null;
        };
        inParallel(4, thread -> {
            List<Object> order = new ArrayList<>(keys);
            Collections.rotate(order, thread);
            for (int round = 0; round < 200; round++) {
                cache.invokeAll(new LinkedHashSet<>(order), increment);
                order.forEach(key -> cache.invoke(key, increment));
            }
        });
        assertThat(cache).hasSize(4).allMatch(entry -> entry.getValue().equals(1_600));
    }

    @Test
    void readersSeeOnlyTheirOwnKeysValueBesideEvictionAndClears() {
        var cache = untyped(managers.restart("default.max-memory=1m"), "c");
        inParallel(3, thread -> {
            var random = new SplittableRandom(thread);
            for (int step = 1; step <= 3_000; step++) {
                var key = new SimpleKey(random.nextInt(10), random.nextInt(100));
                String value = key.toString().repeat(200);
                assertThat(cache.get(key)).isIn(null, value);
                cache.put(key, value);
                if (step % 1_000 == 0) {
                    cache.clear();
                } else if (step % 300 == 0) {
                    cache.forEach(entry -> assertThat(entry.getValue())
                            .isEqualTo(entry.getKey().toString().repeat(200)));
                }
            }
        });
        assertThat(cache.unwrap(ShardleafCache.class).stats().evictions()).isPositive();
    }

    @Test
    void aPutOrAClearDuringAProcessorWins() {
        var cache = untyped(managers.restart(), "c");
        Consumer<Runnable> during = other -> cache.invoke("key", (entry, arguments) -> {
            entry.setValue("stale");
            return CompletableFuture.runAsync(other, threads).join();
        });
        during.accept(() -> cache.put("key", "fresh"));
        assertThat(cache.get("key")).isEqualTo("fresh");
        during.accept(cache::removeAll);
        assertThat(cache).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("keys")
    void callersShareOneLoadWhichMayUseAnyCache(Object key) {
        var manager = managers.restart();
        var other = untyped(manager, "other");
        var loads = new AtomicInteger();
        var cache = loading(manager, wanted -> {
            other.put(wanted, loads.incrementAndGet());
            manager.getCache("loading").put("neighbour", 1);
            return "loaded";
        });
        inParallel(
                4,
                thread -> assertThat(
                                thread % 2 == 0
                                        ? cache.get(key)
                                        : cache.getAll(Set.of(key)).get(key))
                        .isEqualTo("loaded"));
        assertThat(other.get(key)).isEqualTo(1);
        assertThat(cache).hasSize(2);
    }

    @Test
    void aRemovalDuringALoadWins() {
        var manager = managers.restart();
        var cache = loading(manager, key -> {
            CompletableFuture.runAsync(() -> manager.getCache("loading").remove(key), threads)
                    .join();
            return "stale";
        });
        assertThat(cache.get("key")).isEqualTo("stale");
        assertThat(cache).isEmpty();
    }

    @Test
    void processorsThatWaitForEachOtherGetAnErrorAndNoHang() {
        var cache = untyped(managers.restart(), "c");
        var bothInside = new Phaser(2);
        assertThatThrownBy(() -> inParallel(
                        2,
                        key -> cache.invoke(key, (entry, arguments) -> {
                            bothInside.arriveAndAwaitAdvance();
                            return cache.remove(1 - key);
                        })))
                .hasMessageContaining("would deadlock");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aListenerHearsOfAnEntrysWholeLife(boolean synchronous) throws InterruptedException {
        var heard = new LinkedBlockingQueue<String>();
        var cache = untyped(managers.restart("default.time-to-live=700ms"), "c");
        cache.registerCacheEntryListener(
                new MutableCacheEntryListenerConfiguration<>(() -> new Recorder(heard), null, true, synchronous));
        cache.put("k", "a");
        cache.put("k", "b");
        assertThat(List.of(heard.take(), heard.take(), heard.take()))
                .containsExactly("CREATED k a", "UPDATED k b", "EXPIRED k b");
    }

    @Test
    void aLoaderAndAProcessorThatNeedEachOtherBothEnd() {
        var manager = managers.restart();
        var other = untyped(manager, "other");
        var bothInside = new Phaser(2);
        var isFirstLoad = new AtomicBoolean(true);
        var cache = loading(manager, key -> {
            if (isFirstLoad.getAndSet(false)) {
                bothInside.arriveAndAwaitAdvance();
            }
            other.remove("x");
            return "loaded";
        });
        inParallel(
                2,
                thread -> assertThat(
                                thread == 0
                                        ? cache.get("k")
                                        : other.<Object>invoke("x", (entry, arguments) -> {
                                            bothInside.arriveAndAwaitAdvance();
                                            return cache.get("k");
                                        }))
                        .isEqualTo("loaded"));
    }

    @Test
    void aLoaderThatAsksForItsOwnSerializedKeyGetsAnError() {
        var manager = managers.restart();
        var cache = loading(manager, key -> manager.getCache("loading").get(key));
        assertThatThrownBy(() -> cache.get(List.of(1))).hasMessageContaining("a key that it is loading");
    }

    @Test
    void aLoadDoesNotOutlastARemovalOfAllThatAListenerHears() {
        var manager = managers.restart();
        var cache = loading(manager, key -> {
            manager.getCache("loading").removeAll();
            return "stale";
        });
        cache.registerCacheEntryListener(new MutableCacheEntryListenerConfiguration<>(
                () -> new Recorder(new LinkedBlockingQueue<>()), null, true, false));
        assertThat(cache.get("k")).isEqualTo("stale");
        assertThat(cache).isEmpty();
    }

    @Test
    void aValueThatWasWrittenThroughAndDoesNotFitLeavesNoOldOne() {
        Object writer = Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {CacheWriter.class}, (proxy, method, arguments) -> null);
        @SuppressWarnings("unchecked")
        var configuration = new MutableConfiguration<>().setWriteThrough(true).setCacheWriterFactory(() ->
                (CacheWriter<Object, Object>) writer);
        var cache = managers.restart("cache.c.max-memory=1MB").createCache("c", configuration);
        cache.put("k", new byte[1]);
        assertThatThrownBy(() -> cache.put("k", new byte[2 << 20])).hasMessageContaining("no room");
        assertThat(cache.get("k")).isNull();
    }

    private static Cache<Object, Object> loading(CacheManager manager, UnaryOperator<Object> loader) {
        return manager.createCache(
                "loading",
                new MutableConfiguration<>()
                        .setReadThrough(true)
                        .setCacheLoaderFactory(() -> new FunctionLoader(loader)));
    }

    private void inParallel(int count, IntConsumer work) {
        CompletableFuture.allOf(IntStream.range(0, count)
                        .mapToObj(thread -> CompletableFuture.runAsync(() -> work.accept(thread), threads))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
