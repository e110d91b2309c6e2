package dev.shardleaf.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.BulkLoad;
import dev.shardleaf.Change;
import dev.shardleaf.ChangeListener;
import dev.shardleaf.Codecs;
import dev.shardleaf.Loader;
import dev.shardleaf.LoaderOptions;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.internal.changes.ChangeQueue;
import dev.shardleaf.internal.partition.ChangeFeed;
import dev.shardleaf.internal.partition.RawTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Who waits for a listener that is behind, and who never does. A deadlock shows as a timeout: the patience is an hour. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ListenerWaitTest {
    private static final int ROWS = 500;
    private static final String VALUE = "v".repeat(100);

    private final TestClock clock = new TestClock();
    private final Store store = clock.openWithoutThread(8 << 20, 4096);
    private final Table<Long, String> a = table(store, "a");
    private final Table<Long, String> b = table(store, "b");
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private final AtomicLong heard = new AtomicLong();

    @AfterEach
    void verify() {
        release.complete(null);
        store.verify();
        store.close();
    }

    @Test
    void aWriteOfAnySizeEndsWhileTheListenerIsHeldAndIsThenHeardInFull() {
        a.putAll(rows(0));
        Map<Long, String> replaced = new HashMap<>();
        Map<Long, String> mirror = new HashMap<>();
        Subscription subscription = listen(store, "a", change -> {
            release.join();
            assertThat(change.partition()).isEqualTo(a.partitionOf(change.key()));
            replaced.put(change.key(), change.previous());
            mirror.put(change.key(), change.value());
        });
        Map<Long, String> next = new HashMap<>();
        LongStream.range(0, ROWS).forEach(key -> next.put(key, "n".repeat((int) key * 7)));
        a.putAll(next);

        store.snapshot().close();
        b.put(1L, "others go on");
        release.complete(null);
        subscription.close();
        assertThat(mirror).isEqualTo(next);
        assertThat(replaced).isEqualTo(rows(0));
    }

    @Test
    void aRangeRemovalABulkLoadAndExpiryDoNotWaitOnceBegun() {
        Table<Long, String> c = table(store, "c");
        a.putAll(rows(0));
        rows(0).forEach((key, value) -> c.put(key, value, Duration.ofMinutes(1)));
        List<Subscription> subscriptions = List.of(listenHeld("a"), listenHeld("b"), listenHeld("c"));

        a.removeRange(Range.between(0L, (long) ROWS));
        bulkLoad(b, 0);
        clock.advance(Duration.ofMinutes(1));
        store.removeExpired();

        release.complete(null);
        subscriptions.forEach(Subscription::flush);
        assertThat(heard).hasValue(3 * ROWS);
    }

    @Test
    void theNextWritersOfItsTableWaitAndHoldNothing() throws Exception {
        Subscription subscription = listenHeld("a");
        a.putAll(rows(0));
        List<Thread> writers = List.of(
                startAndAwaitWaiting(() -> a.put(-1L, VALUE)),
                startAndAwaitWaiting(() -> store.transact(transaction -> transaction.put(a, -2L, VALUE))),
                startAndAwaitWaiting(() -> bulkLoad(a, ROWS)));

        store.snapshot().close();
        store.compact();
        store.verify();
        b.put(1L, "others go on");
        assertThat(a.size()).isEqualTo(ROWS);

        release.complete(null);
        for (Thread writer : writers) {
            writer.join();
        }
        subscription.flush();
        assertThat(heard).hasValue(2 * ROWS + 2);
    }

    @Test
    void aListenerMayUseTheWholeStoreWhileWritersAndCloseWaitForIt(@TempDir Path directory) {
        try (Store durable =
                Store.builder().maxMemory(8 << 20).directory(directory).open()) {
            Table<Long, String> own = table(durable, "a");
            Table<Long, String> other = table(durable, "b");
            listen(durable, "a", change -> {
                if (change.key() == 0 || change.key() == ROWS) {
                    durable.transact(transaction -> transaction.put(other, change.key(), VALUE));
                    durable.snapshot().close();
                    durable.checkpoint();
                    bulkLoad(table(durable, "scrap"), 0);
                    durable.dropTable("scrap");
                    durable.compact();
                    durable.verify();
                }
                heard.incrementAndGet();
            });
            own.putAll(rows(0));
            own.putAll(rows(ROWS));
        }
        assertThat(heard).hasValue(2 * ROWS);
    }

    @Test
    void twoListenersMayWriteToEachOthersTables() {
        Subscription first = listen(store, "a", change -> echo(change, b));
        Subscription second = listen(store, "b", change -> echo(change, a));
        a.putAll(rows(0));
        b.putAll(rows(ROWS));
        release.complete(null);
        List.of(first, second, first).forEach(Subscription::flush);
        assertThat(heard).hasValue(4 * ROWS);
    }

    @Test
    void aListenerMayWriteToItsOwnTableThroughALoader() {
        Subscription subscription = listen(store, "a", change -> {
            if (heard.get() == 0) {
                try (Loader<Long, String> loader = a.loader(LoaderOptions.defaults())) {
                    loader.put(-1L, VALUE);
                    loader.flush();
                    loader.put(-2L, VALUE);
                }
            }
            heard.incrementAndGet();
        });
        a.putAll(rows(0));
        subscription.flush();
        subscription.flush();
        assertThat(heard).hasValue(ROWS + 2);
    }

    @Test
    void aListenerThatWritesToATableWithASlowOneWaitsLikeAnyWriter() {
        var thread = new CompletableFuture<Thread>();
        Subscription slow = listenHeld("b");
        b.putAll(rows(0));
        Subscription copier = listen(store, "a", change -> {
            thread.complete(Thread.currentThread());
            b.put(change.key(), VALUE);
        });
        a.put(-1L, VALUE);
        awaitWaiting(thread.join());
        assertThat(b.get(-1L)).isNull();

        release.complete(null);
        copier.flush();
        slow.flush();
        assertThat(heard).hasValue(ROWS + 1);
    }

    @Test
    void briefWaitsAddUpToGivingUpAStuckListener() {
        Subscription subscription = listen(store, "a", Duration.ofMillis(150), change -> release.join());
        a.putAll(rows(0));
        while (!raw(store, "a").listeners().paceBriefly()) {
            assertThat(a.size()).isEqualTo(ROWS);
        }
        assertThatThrownBy(subscription::flush).hasMessageContaining("finished no change");
    }

    private void echo(Change<Long, String> change, Table<Long, String> other) {
        release.join();
        if (change.key() >= 0) {
            other.put(-1 - change.key(), VALUE);
        }
        heard.incrementAndGet();
    }

    private Subscription listenHeld(String name) {
        return listen(store, name, change -> {
            release.join();
            heard.incrementAndGet();
        });
    }

    private static Subscription listen(Store store, String name, ChangeListener<Long, String> listener) {
        return listen(store, name, Duration.ofHours(1), listener);
    }

    /** A tenth of {@link #rows} fills its heap budget, so the rest is spilled. */
    private static Subscription listen(
            Store store, String name, Duration patience, ChangeListener<Long, String> listener) {
        return new ChangeFeed<>(
                        raw(store, name),
                        Codecs.LONG,
                        Codecs.STRING,
                        Set.of(Change.Cause.values()),
                        listener,
                        new ChangeQueue.Limits(1000, 6000, patience))
                .start();
    }

    private static RawTable raw(Store store, String name) {
        return Objects.requireNonNull(LocalStore.catalogOf(store).find(name));
    }

    private static Table<Long, String> table(Store store, String name) {
        return store.table(
                name, Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(4));
    }

    private static Map<Long, String> rows(long first) {
        Map<Long, String> rows = new HashMap<>();
        LongStream.range(first, first + ROWS).forEach(key -> rows.put(key, VALUE));
        return rows;
    }

    private static void bulkLoad(Table<Long, String> table, long first) {
        try (BulkLoad<Long, String> load = table.bulkLoad(BulkLoad.OnDuplicate.FAIL)) {
            try (var writer = load.writer()) {
                rows(first).forEach(writer::put);
            }
            load.commit();
        }
    }

    private static Thread startAndAwaitWaiting(Runnable write) {
        Thread thread = new Thread(write);
        thread.start();
        awaitWaiting(thread);
        return thread;
    }

    private static void awaitWaiting(Thread thread) {
        while (thread.getState() != Thread.State.TIMED_WAITING) {
            assertThat(thread.isAlive()).as("it waits").isTrue();
            LockSupport.parkNanos(100_000);
        }
    }
}
