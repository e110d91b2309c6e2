package dev.shardleaf.infinispan;

import static dev.shardleaf.infinispan.Node.evicted;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.infinispan.Cache;
import org.infinispan.commons.util.IntSets;
import org.infinispan.notifications.Listener;
import org.infinispan.notifications.cachelistener.annotation.CacheEntryExpired;
import org.infinispan.notifications.cachelistener.event.CacheEntryExpiredEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Infinispan hears of each expired entry once, although Shardleaf frees it first. */
class ExpiryTest {
    @RegisterExtension
    final Node node = new Node();

    private final Expirations heard = new Expirations();

    @Listener
    public static final class Expirations {
        final BlockingQueue<Map.Entry<String, String>> entries = new LinkedBlockingQueue<>();
        final Set<String> threads = ConcurrentHashMap.newKeySet();

        @CacheEntryExpired
        public void add(CacheEntryExpiredEvent<String, String> event) {
            threads.add(Thread.currentThread().getName());
            entries.add(Map.entry(event.getKey(), event.getValue()));
        }
    }

    @Test
    void reaperHearsOfRowsThatAreAlreadyFreed() {
        Cache<String, String> cache = listenedTo(store -> {});
        String longKey = "k".repeat(2000);
        cache.put(longKey, "mortal", 1, SECONDS);
        cache.put("idle", "transient", -1, SECONDS, 1, SECONDS);
        cache.put("renewed", "old", 1, SECONDS);
        cache.put("ages", "v", Long.MAX_VALUE, TimeUnit.MILLISECONDS);
        evicted(cache);
        node.time.advance(1001);
        ShardleafStore.unwrap(cache).removeExpired();
        cache.put("renewed", "new", 1, SECONDS);

        reap(evicted(cache));
        reap(cache);
        assertThat(heard.entries)
                .containsExactlyInAnyOrder(Map.entry(longKey, "mortal"), Map.entry("idle", "transient"));
        assertThat(cache.get("renewed")).isEqualTo("new");
        assertThat(Node.storeOf(cache).size(IntSets.immutableRangeSet(8)))
                .succeedsWithin(Duration.ofMinutes(1))
                .isEqualTo(2L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void entryThatInfinispanFoundExpiredItselfIsNotReportedAgain(boolean freedFirst) {
        Cache<String, String> cache = listenedTo(store -> {});
        cache.put("k", "v", 1, SECONDS);
        node.time.advance(1001);
        if (freedFirst) {
            ShardleafStore.unwrap(cache).removeExpired();
        }

        assertThat(cache.get("k")).isNull();
        reap(cache);
        assertThat(heard.entries).containsExactly(Map.entry("k", "v"));
    }

    @Test
    void deadlineOutlastsARestart(@TempDir Path directory) {
        Consumer<ShardleafStoreConfigurationBuilder> settings = store -> store.directory(directory.toString());
        node.cache("c", settings).put("k", "v", 2, SECONDS);
        node.restart().time.advance(1000);

        Cache<String, String> cache = listenedTo(settings);
        assertThat(cache.get("k")).isEqualTo("v");
        evicted(cache);
        node.time.advance(1001);
        reap(cache);
        assertThat(heard.entries).containsExactly(Map.entry("k", "v"));
    }

    @Test
    void reaperIsCalledEarlyWhenMuchHasExpired(@TempDir Path directory) throws InterruptedException {
        Cache<String, String> cache = listenedTo(
                store -> store.directory(directory.toString()).expiration().wakeUpInterval(1, TimeUnit.DAYS));
        String value = "v".repeat(1 << 20);
        IntStream.range(0, 9).forEach(key -> cache.put("k" + key, value, 1, SECONDS));
        evicted(cache);
        node.time.advance(1001);

        assertThat(heard.entries.poll(1, TimeUnit.MINUTES)).isNotNull();
        // Writers wait for Shardleaf's listener, and the reaper waits for its own writes.
        assertThat(heard.threads).noneMatch(name -> name.startsWith("shardleaf"));
    }

    @Test
    void heapHoldsNoMoreThanTheLimitForAReaperThatIsLate() {
        AtomicLong now = new AtomicLong();
        AtomicInteger calls = new AtomicInteger();
        try (Store store =
                Store.builder().clock(() -> Instant.ofEpochMilli(now.get())).open()) {
            Table<byte[], byte[]> table = store.table("t", Codecs.BYTES, Codecs.BYTES);
            for (byte key = 0; key < 34; key++) {
                table.put(new byte[] {0, 0, key}, new byte[1 << 20], Instant.ofEpochMilli(1));
            }
            ExpiredRows expired = new ExpiredRows(store, table, now::get, calls::incrementAndGet);
            now.set(1);

            while (store.stats().usedBytes() > 1 << 20) {
                store.removeExpired();
            }
            assertThat(expired.take().count().blockingGet()).isEqualTo((ExpiredRows.MAX_BYTES >> 20) - 1);
            assertThat(calls).hasValue(1);
            store.verify();
        }
    }

    private Cache<String, String> listenedTo(Consumer<ShardleafStoreConfigurationBuilder> settings) {
        Cache<String, String> cache = node.cache("c", settings);
        cache.addListener(heard);
        return cache;
    }

    private static void reap(Cache<?, ?> cache) {
        cache.getAdvancedCache().getExpirationManager().processExpiration();
    }
}
