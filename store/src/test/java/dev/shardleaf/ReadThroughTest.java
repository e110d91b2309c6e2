package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(30)
class ReadThroughTest {
    private final Store store = Store.builder().maxMemory(8 << 20).open();
    private final Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
    private final Semaphore loading = new Semaphore(0);
    private final Semaphore mayEnd = new Semaphore(0);

    @SuppressWarnings("ImmutableEnumChecker") // The actions have no state.
    enum Invalidation {
        REMOVE((store, table) -> table.remove(1L)),
        REMOVE_ALL((store, table) -> table.removeAll(List.of(1L, 2L))),
        BATCH((store, table) -> table.write(table.newBatch().remove(1L))),
        CLOSURE((store, table) -> table.invoke(1L, (key, old) -> null)),
        RANGE((store, table) -> table.removeRange(Range.all())),
        CLEAR((store, table) -> table.clear()),
        COMMIT((store, table) -> store.transact(transaction -> transaction.remove(table, 1L))),
        EXPIRED_PUT((store, table) -> table.put(1L, "gone", Instant.EPOCH)),
        LOADER((store, table) -> {
            try (Loader<Long, String> loader = table.loader()) {
                loader.remove(1L);
            }
        }),
        DROP((store, table) -> {
            table.partition(table.partitionOf(1L)).drop();
            table.partition(table.partitionOf(1L)).own();
        });

        final BiConsumer<Store, Table<Long, String>> action;

        Invalidation(BiConsumer<Store, Table<Long, String>> action) {
            this.action = action;
        }
    }

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void aMissIsLoadedOnceAndNullIsNotStored() {
        assertThat(table.get(1L, key -> "loaded " + key)).isEqualTo("loaded 1");
        assertThat(table.get(1L, key -> "again")).isEqualTo("loaded 1");
        assertThat(table.get(2L, key -> null)).isNull();
        assertThat(table.size()).isEqualTo(1);
        assertThat(List.of(table.stats().hits(), table.stats().misses())).containsExactly(1L, 2L);
    }

    @Test
    void theBulkFormAsksOnceForTheAbsentKeysAndStoresNoOthers() {
        table.put(2L, "stored");
        List<Set<Long>> asked = new ArrayList<>();

        List<String> values = table.getAll(List.of(3L, 2L, 1L, 3L, 4L), keys -> {
            asked.add(Set.copyOf(keys));
            return Map.of(1L, "one", 2L, "two", 3L, "three", 9L, "nine");
        });

        assertThat(values).containsExactly("three", "stored", "one", "three", null);
        assertThat(asked).containsExactly(Set.of(1L, 3L, 4L));
        assertThat(table.asMap()).isEqualTo(Map.of(1L, "one", 2L, "stored", 3L, "three"));
    }

    @Test
    void keysAreMatchedByTheirBytes() {
        Table<byte[], String> byBytes = store.table("bytes", Codecs.BYTES, Codecs.STRING);
        assertThat(byBytes.getAll(List.of(new byte[] {7}), keys -> Map.of(new byte[] {7}, "seven")))
                .containsExactly("seven");
    }

    @Test
    void bothFormsShareALoadThatHoldsUpNoOtherKey() {
        var first = slowLoad(table, () -> "one");
        var single = whenWaiting(() -> table.get(1L, key -> "again"));
        var bulk = whenWaiting(
                () -> table.getAll(List.of(1L, 2L), keys -> keys.equals(Set.of(2L)) ? Map.of(2L, "two") : Map.of()));
        table.put(3L, "three");
        assertThat(table.get(2L)).isEqualTo("two");
        mayEnd.release();

        assertThat(List.of(first.join(), single.join())).containsOnly("one");
        assertThat(bulk.join()).containsExactly("one", "two");
    }

    @Test
    void aFailureReachesTheWaitersAndTheNextCallLoadsAgain() {
        var failure = new IllegalArgumentException("the database is down");
        var first = slowLoad(table, () -> {
            throw failure;
        });
        var waiter = whenWaiting(() -> table.get(1L, key -> "again"));
        mayEnd.release();

        assertThatThrownBy(first::join).cause().isSameAs(failure);
        assertThatThrownBy(waiter::join).cause().isSameAs(failure);
        assertThat(table.size()).isZero();
        assertThat(table.get(1L, key -> "up")).isEqualTo("up");
    }

    @ParameterizedTest
    @EnumSource
    void aStaleValueNeverLandsAfterAnInvalidation(Invalidation invalidation) {
        for (IndexKind index : IndexKind.values()) {
            Table<Long, String> cache = store.table(
                    index.name(),
                    Codecs.LONG,
                    Codecs.STRING,
                    TableOptions.defaults().index(index));
            var stale = slowLoad(cache, () -> "stale");
            invalidation.action.accept(store, cache);
            mayEnd.release();

            assertThat(stale.join()).isEqualTo("stale");
            assertThat(cache.get(1L)).isNull();
        }
    }

    @Test
    void aPutWinsAndACallerAfterARemovalDoesNotShareTheOldLoad() {
        var stale = slowLoad(table, () -> "stale");
        table.remove(1L);
        assertThat(table.get(1L, key -> "fresh")).isEqualTo("fresh");
        table.put(1L, "put");
        mayEnd.release();

        assertThat(stale.join()).isEqualTo("put");
        assertThat(table.get(1L)).isEqualTo("put");
    }

    @Test
    void theRemovalOfAnExpiredRowInvalidatesNothing() {
        table.put(1L, "expired", Instant.EPOCH);
        table.get(1L, key -> {
            store.removeExpired();
            return "loaded";
        });
        assertThat(table.get(1L)).isEqualTo("loaded");
    }

    @Test
    void aLoaderMayUseAnyTableButNotWaitForItself() {
        assertThat(table.get(1L, key -> table.get(2L, other -> "inner") + " outer"))
                .isEqualTo("inner outer");
        assertThatThrownBy(() -> table.get(3L, key -> table.get(key, same -> "never")))
                .hasMessageContaining("wait for ever");
        assertThatThrownBy(() -> table.getAll(List.of(3L, 4L), keys -> Map.of(3L, table.get(4L, key -> "never"))))
                .hasMessageContaining("wait for ever");
        assertThatThrownBy(() -> table.invoke(1L, (key, old) -> table.get(5L, absent -> "never")))
                .hasMessageContaining("closure");
        assertThat(table.size()).isEqualTo(2);
    }

    @Test
    void twoLoadersThatNeedEachOtherFail() {
        var first = slowLoad(table, () -> table.get(2L, key -> "never"));
        var second = whenWaiting(() -> table.get(2L, key -> table.get(1L, other -> "never")));
        mayEnd.release();

        assertThatThrownBy(first::join).hasMessageContaining("wait for ever");
        assertThatThrownBy(second::join).hasMessageContaining("wait for ever");
    }

    @Test
    void aListenerThatIsFarBehindMayWaitForALoad() {
        var load = slowLoad(table, () -> {
            LongStream.range(2, 8)
                    .forEach(key -> table.put(2L, String.valueOf(key).repeat(1 << 20)));
            return "one";
        });
        Set<String> heard = ConcurrentHashMap.newKeySet();
        try (Subscription subscription = table.listen(change -> heard.add(table.get(1L, key -> "again")))) {
            mayEnd.release();
            assertThat(load.join()).isEqualTo("one");
            subscription.flush();
        }
        assertThat(heard).containsExactly("one");
    }

    /** A writer changes the source and then invalidates, so what it reads afterwards must be no older. */
    @ParameterizedTest
    @EnumSource
    void aWriterNeverReadsWhatCameBeforeItsInvalidation(IndexKind index) throws Exception {
        Table<Long, Long> cache = store.table(
                "race", Codecs.LONG, Codecs.LONG, TableOptions.defaults().index(index));
        var source = new AtomicLongArray(2);
        Function<Long, Long> loader = key -> {
            long value = source.get(key.intValue());
            LockSupport.parkNanos(1);
            return value;
        };
        new Race()
                .workers(2, number -> {
                    for (int i = 0; i < 5_000; i++) {
                        long version = source.incrementAndGet(number);
                        cache.remove((long) number);
                        assertThat(cache.get((long) number, loader)).isEqualTo(version);
                    }
                })
                .meanwhile(() -> cache.getAll(
                        List.of(0L, 1L), keys -> keys.stream().collect(Collectors.toMap(key -> key, loader))))
                .finish();
    }

    /** Returns once key 1 is being loaded. */
    private CompletableFuture<String> slowLoad(Table<Long, String> cache, Supplier<String> value) {
        var load = CompletableFuture.supplyAsync(
                () -> cache.get(1L, key -> {
                    loading.release();
                    mayEnd.acquireUninterruptibly();
                    return value.get();
                }),
                task -> new Thread(task).start());
        loading.acquireUninterruptibly();
        return load;
    }

    private static <T> CompletableFuture<T> whenWaiting(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, task -> {
            Thread thread = new Thread(task);
            thread.start();
            while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
                LockSupport.parkNanos(100_000);
            }
        });
    }
}
