package dev.shardleaf.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Change;
import dev.shardleaf.ChangeListener;
import dev.shardleaf.Codecs;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Store;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.internal.changes.ChangeQueue;
import dev.shardleaf.internal.partition.ChangeFeed;
import dev.shardleaf.internal.partition.RawTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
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

/** What a listener hears, and what becomes of one that throws, lags, sticks or uses the store. */
class ListenerTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final TestClock clock = new TestClock();
    private final Store store = clock.openWithoutThread(8 << 20, 4096);
    private final Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
    private final Recorder heard = new Recorder();

    private static class Recorder implements ChangeListener<Long, String> {
        final List<String> lines = Collections.synchronizedList(new ArrayList<>());

        @Override
        public void onChange(Change<Long, String> change) {
            lines.add("%s %d %s>%s".formatted(change.cause(), change.key(), change.previous(), change.value()));
        }

        @Override
        public void onClear(int partition) {
            lines.add("clear " + partition);
        }

        @Override
        public void onLoss(ShardleafException cause) {
            lines.add("loss");
        }
    }

    @AfterEach
    void close() {
        store.close();
    }

    private Subscription listen(
            long pacedBytes, long heapBytes, Duration patience, ChangeListener<Long, String> listener) {
        RawTable raw = Objects.requireNonNull(LocalStore.catalogOf(store).find("t"));
        return new ChangeFeed<>(
                        raw,
                        Codecs.LONG,
                        Codecs.STRING,
                        Set.of(Change.Cause.values()),
                        listener,
                        new ChangeQueue.Limits(pacedBytes, heapBytes, patience))
                .start();
    }

    @Test
    void itHearsOfEachChangeWithItsCauseUntilItIsClosed() {
        table.put(1L, "before");
        try (Subscription subscription = table.listen(heard)) {
            table.put(1L, "a", MINUTE);
            table.put(2L, "b", MINUTE);
            table.put(3L, "c", MINUTE);
            table.invoke(3L, (key, same) -> same);
            table.remove(9L);
            clock.advance(MINUTE);
            table.put(1L, "d");
            table.remove(2L);
            store.removeExpired();
            table.remove(1L);
            table.put(4L, "e");
            table.clear();
            table.partition(0).drop();
            table.partition(0).own();
            table.put(5L, "f");
        }
        table.put(6L, "after");
        assertThat(heard.lines)
                .containsExactly(
                        "PUT 1 before>a",
                        "PUT 2 null>b",
                        "PUT 3 null>c",
                        "EXPIRED 1 a>null",
                        "PUT 1 null>d",
                        "EXPIRED 2 b>null",
                        "EXPIRED 3 c>null",
                        "REMOVED 1 d>null",
                        "PUT 4 null>e",
                        "clear 0",
                        "clear 0",
                        "PUT 5 null>f");
        store.verify();
    }

    @Test
    void itHearsEveryWriteOfABatchThatRepeatsKeys() {
        table.put(2L, "old");
        try (Subscription subscription = table.listen(heard)) {
            table.write(table.newBatch()
                    .put(1L, "a")
                    .remove(2L)
                    .remove(1L)
                    .remove(1L)
                    .put(2L, "c")
                    .put(1L, "b"));
        }
        assertThat(heard.lines)
                .hasSize(5)
                .containsSubsequence("PUT 1 null>a", "REMOVED 1 a>null", "PUT 1 null>b")
                .containsSubsequence("REMOVED 2 old>null", "PUT 2 null>c");
        store.verify();
    }

    @Test
    void itCanAskForSomeCausesOnly() {
        List<Change<Long, String>> changes = new ArrayList<>();
        try (Subscription subscription = table.listen(Set.of(Change.Cause.EXPIRED), changes::add)) {
            table.put(1L, "first");
            table.put(1L, "last", MINUTE);
            clock.advance(MINUTE);
            store.removeExpired();
        }
        assertThat(changes)
                .containsExactly(new Change<>(Change.Cause.EXPIRED, 0, 1L, null, "last", TestClock.START.plus(MINUTE)));
    }

    @Test
    void racingWritersAreHeardInTheirOrderInEveryPartition() {
        var options = TableOptions.defaults().partitions(16);
        Table<Long, Long> counters = store.table("counters", Codecs.LONG, Codecs.LONG, options);
        Map<Long, Long> lastInOrder = new HashMap<>();
        try (Subscription subscription = counters.listen(change -> lastInOrder.merge(
                change.key(), 1L, (last, one) -> Objects.equals(change.value(), last + 1) ? last + 1 : last))) {
            LongStream.range(0, 20_000)
                    .parallel()
                    .forEach(i -> counters.invoke(i % 20, (key, count) -> count == null ? 1 : count + 1));
        }
        assertThat(lastInOrder.values()).hasSize(20).containsOnly(1000L);
    }

    @Test
    void itMayThrowReadWriteFlushAndCloseItself() {
        var self = new CompletableFuture<Subscription>();
        self.complete(table.listen(change -> {
            heard.onChange(change);
            switch (change.key().intValue()) {
                case 1 -> throw new AssertionError("A listener's own mistake, on purpose.");
                case 2 -> table.put(3L, table.get(1L) + table.size());
                default -> {
                    self.join().flush();
                    table.put(4L, "unheard");
                    self.join().close();
                }
            }
        }));
        table.put(1L, "a");
        table.put(2L, "b");
        self.join().flush();
        self.join().flush();
        self.join().close();
        assertThat(heard.lines).containsExactly("PUT 1 null>a", "PUT 2 null>b", "PUT 3 null>a2");
    }

    @Test
    void aSlowOneHoldsWritersBackAndMissesNothing() {
        var count = new AtomicLong();
        try (Subscription subscription = listen(1000, 3000, MINUTE, change -> {
            LockSupport.parkNanos(20_000);
            count.incrementAndGet();
        })) {
            for (long key = 0; key < 200; key++) {
                table.put(key, "v".repeat(100));
                assertThat(key - count.get()).isLessThan(10);
            }
        }
        assertThat(count).hasValue(200);
        store.verify();
    }

    @Test
    void aStuckOneIsGivenUpAndTold() {
        var release = new CompletableFuture<Void>();
        var loss = new CompletableFuture<ShardleafException>();
        Subscription subscription = listen(1000, 3000, Duration.ofMillis(50), new Recorder() {
            @Override
            public void onChange(Change<Long, String> change) {
                release.join();
            }

            @Override
            public void onLoss(ShardleafException cause) {
                loss.complete(cause);
            }
        });
        LongStream.range(0, 100).forEach(key -> table.put(key, "v".repeat(100)));
        assertThat(table.size()).isEqualTo(100);
        assertThatThrownBy(subscription::flush).hasMessageContaining("has missed changes");
        subscription.close();
        release.complete(null);
        assertThat(loss.join()).hasMessageContaining("finished no change");
        store.verify();
    }

    @Test
    void aDropAndACloseEndItOnceItHasHeardOfAll() throws Exception {
        var thread = new CompletableFuture<Thread>();
        Table<Long, String> doomed = store.table("doomed", Codecs.LONG, Codecs.STRING);
        doomed.listen(change -> thread.complete(Thread.currentThread()));
        doomed.put(1L, "a");
        store.dropTable("doomed");
        thread.join().join();
        assertThatThrownBy(() -> doomed.listen(heard)).isInstanceOf(IllegalStateException.class);

        List<String> read = new ArrayList<>();
        table.listen(change -> read.add(String.valueOf(table.get(change.key()))));
        LongStream.range(0, 1000).forEach(key -> table.put(key, "v"));
        store.close();
        assertThat(read).hasSize(1000).containsOnly("v");
    }
}
