package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.LocalStore;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransactionTest {
    private static final String VALUE = "v".repeat(100);

    private final AtomicLong millis = new AtomicLong(1_000_000);
    private final Store store = Store.builder()
            .maxMemory(64 << 20)
            .pageSize(512)
            .clock(() -> Instant.ofEpochMilli(millis.get()))
            .open();
    private final Table<Long, String> tree = Views.table(store, "tree", IndexKind.TREE, 3);
    private final Table<Long, String> hash = Views.table(store, "hash", IndexKind.HASH, 2);

    @AfterEach
    void verifyAndClose() {
        assertThat(Views.snapshotsOf(store).openCount()).isZero();
        store.verify();
        store.close();
    }

    @Test
    void aFailureAtAnyAllocationLeavesNoTrace() {
        PagePool pool = LocalStore.catalogOf(store).pool();
        Map<Long, String> before = Views.rows(40, VALUE);
        Map<Long, String> after = Views.rows(90, VALUE);
        after.replaceAll((key, value) -> "w".repeat(key % 20 == 5 ? 1_000 : 100 + (int) (key % 2)));
        after.remove(7L);
        tree.putAll(before);
        hash.putAll(before);
        long position = tree.partition(0).position();
        int failures = 0;
        try (Snapshot bystander = store.snapshot()) {
            for (boolean committed = false; !committed; ) {
                var left = new AtomicInteger(failures);
                pool.beforeAllocation(() -> {
                    // Once the commit is through, the allocations are the bystander's.
                    if (left.getAndDecrement() <= 0 && tree.partition(0).position() == position) {
                        throw new OutOfPagesException("No page.");
                    }
                });
                try (Transaction transaction = store.begin()) {
                    for (Table<Long, String> table : List.of(tree, hash)) {
                        transaction.putAll(table, after);
                        transaction.remove(table, 7L);
                    }
                    transaction.commit();
                    committed = true;
                } catch (StoreFullException e) {
                    failures++;
                    assertEquals(before, Views.rowsOf(tree.scan()));
                    assertEquals(before, Views.rowsOf(hash.scan()));
                    assertThat(Views.snapshotsOf(store).oldVersionBytes()).isZero();
                    store.verify();
                }
                assertEquals(before, Views.rowsOf(bystander.scan(hash)));
            }
        }
        assertThat(failures).isGreaterThan(30);
        assertEquals(after, Views.rowsOf(tree.scan()));
        assertEquals(after, Views.rowsOf(hash.scan()));
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void noReaderSeesTheKeysOfACommitThatRunsOutOfMemory(IndexKind index) throws Exception {
        try (Store small = Store.builder().maxMemory(64 << 10).pageSize(512).open()) {
            Table<Long, String> table = Views.table(small, "t", index, 2);
            table.put(-1L, VALUE);
            List<Long> keys = List.copyOf(Views.rows(50, "").keySet());
            try (Snapshot snapshot = small.snapshot()) {
                new Race()
                        .workers(1, worker -> {
                            for (int round = 0; round < (Boolean.getBoolean("shardleaf.long") ? 2_000 : 40); round++) {
                                assertThatThrownBy(() ->
                                                small.transact(each -> each.putAll(table, Views.rows(700, VALUE))))
                                        .isInstanceOf(StoreFullException.class);
                            }
                        })
                        .meanwhile(() -> assertThat(table.get(3L)).isNull())
                        .meanwhile(() -> assertThat(table.getAll(keys)).containsOnlyNulls())
                        .meanwhile(() -> assertThat(Views.rowsOf(table.scan())).containsOnlyKeys(-1L))
                        .meanwhile(
                                () -> assertThat(snapshot.getAll(table, keys)).containsOnlyNulls())
                        .meanwhile(() ->
                                assertThat(Views.rowsOf(snapshot.scan(table))).containsOnlyKeys(-1L))
                        .finish();
            }
            small.verify();
        }
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aFullStoreCommitsWhatNeedsNoRoomAndCompactsForTheRest(IndexKind index) {
        try (Store small = Store.builder().maxMemory(512 << 10).open()) {
            Table<Long, String> table = Views.table(small, "t", index, 1);
            assertThatThrownBy(() -> Views.rows(9_000, VALUE).forEach(table::put))
                    .isInstanceOf(StoreFullException.class);
            int rows = (int) table.size();
            small.transact(transaction -> {
                transaction.putAll(table, Views.rows(rows, "w".repeat(100)));
                LongStream.range(0, rows / 2).forEach(half -> transaction.remove(table, 2 * half));
            });
            small.transact(transaction ->
                    LongStream.range(0, 40).forEach(key -> transaction.put(table, -1 - key, "x".repeat(3_000))));
            assertThat(table.size()).isEqualTo(rows - rows / 2 + 40);
            small.verify();
        }
    }

    @Test
    void aPartitionThatIsNotOwnedRefusesTheWholeCommit() {
        try (Transaction transaction = store.begin()) {
            transaction.putAll(hash, Views.rows(20, VALUE));
            transaction.putAll(tree, Views.rows(20, VALUE));
            tree.partition(2).drop();
            assertThatThrownBy(transaction::commit).isInstanceOf(PartitionStateException.class);
        }
        assertThat(hash.size() + tree.size()).isZero();
    }

    @Test
    void aClearIsAConflictAndADroppedTableARefusal() {
        tree.put(1L, VALUE);
        try (Transaction cleared = store.begin();
                Transaction dropped = store.begin()) {
            cleared.put(tree, 1L, "back");
            dropped.put(tree, 2L, VALUE);
            dropped.put(hash, 2L, VALUE);
            tree.clear();
            store.dropTable("hash");
            assertThatThrownBy(cleared::commit)
                    .isInstanceOf(ConflictException.class)
                    .hasMessageContaining("cleared");
            assertThatThrownBy(dropped::commit).isInstanceOf(IllegalStateException.class);
        }
        assertThat(tree.size()).isZero();
    }

    @Test
    void putsTakeDeadlinesAndReclaimingARowIsAWrite() {
        store.transact(transaction -> {
            transaction.put(tree, 1L, VALUE, Duration.ofSeconds(5));
            transaction.put(tree, 2L, VALUE, Instant.ofEpochMilli(5));
            assertThat(transaction.getAll(tree, List.of(1L, 2L))).containsExactly(VALUE, null);
        });
        try (Transaction transaction = store.begin()) {
            millis.addAndGet(5_000);
            store.removeExpired();
            assertThat(tree.get(1L)).isNull();
            assertThat(transaction.get(tree, 1L)).isEqualTo(VALUE);
            transaction.put(tree, 1L, "renewed");
            assertThatThrownBy(transaction::commit).isInstanceOf(ConflictException.class);
        }
    }

    @Test
    void listenersHearOfEachKeyAtTheCommit() {
        tree.put(1L, "old");
        List<String> heard = new CopyOnWriteArrayList<>();
        try (Subscription subscription = tree.listen(
                EnumSet.allOf(Change.Cause.class), change -> heard.add(change.key() + " " + change.cause()))) {
            store.transact(transaction -> {
                transaction.removeAll(tree, List.of(1L, 3L));
                transaction.put(tree, 2L, "first");
                transaction.put(tree, 2L, "second");
            });
            subscription.flush();
        }
        assertThat(heard).containsExactlyInAnyOrder("1 REMOVED", "2 PUT");
    }

    @Test
    void aWriteThatThrowsHasNoEffectAndRewritesTakeNoMoreRoom() {
        Map<Long, @Nullable String> withNull = new TreeMap<>(Views.rows(5, VALUE));
        withNull.put(9L, null);
        String large = "x".repeat(1 << 20);
        store.transact(transaction -> {
            assertThatThrownBy(() -> transaction.putAll(tree, withNull)).isInstanceOf(NullPointerException.class);
            for (int i = 0; i < 260; i++) { // Together they are past the limit.
                transaction.put(tree, 1L, large);
            }
            transaction.put(tree, 1L, "last");
        });
        assertEquals(Map.of(1L, "last"), Views.rowsOf(tree.scan()));
    }

    @Test
    void theHelperRetriesOnlyConflictsAndGivesUp() {
        var attempts = new AtomicInteger();
        int last = store.transactAndGet(transaction -> {
            transaction.put(tree, 1L, "mine");
            if (attempts.incrementAndGet() < 3) {
                tree.put(1L, "theirs");
            }
            return attempts.get();
        });
        assertThat(last).isEqualTo(3);
        assertThat(tree.get(1L)).isEqualTo("mine");

        var failure = new ArithmeticException();
        assertThatThrownBy(() -> store.transact(transaction -> {
                    transaction.remove(tree, 1L);
                    throw failure;
                }))
                .isSameAs(failure);
        store.transact(transaction -> {
            transaction.remove(tree, 1L);
            transaction.close();
        });
        assertThat(tree.get(1L)).isEqualTo("mine");

        attempts.set(0);
        assertThatThrownBy(() -> store.transact(transaction -> {
                    transaction.put(tree, 1L, "mine");
                    tree.put(1L, "theirs " + attempts.incrementAndGet());
                }))
                .isInstanceOf(ConflictException.class);
        assertThat(attempts).hasValue(100);
    }

    @Test
    void misuseIsRefused() {
        Transaction transaction = store.begin();
        Cursor<Long, String> cursor = transaction.scan(tree);
        transaction.put(tree, 1L, VALUE);
        assertThatThrownBy(() -> hash.invoke(1L, (key, old) -> {
                    transaction.commit();
                    return old;
                }))
                .hasMessageContaining("closure");
        transaction.commit();
        assertThat(tree.get(1L)).isEqualTo(VALUE);
        for (ThrowableAssert.ThrowingCallable use : List.<ThrowableAssert.ThrowingCallable>of(
                transaction::commit,
                cursor::next,
                () -> transaction.get(tree, 1L),
                () -> transaction.put(tree, 1L, ""))) {
            assertThatThrownBy(use).isInstanceOf(IllegalStateException.class).hasMessageContaining("has ended");
        }
    }

    /** Opposite orders of tables and keys, beside plain closures on the same rows. */
    @Test
    void racingIncrementsAreNeverLost() throws Exception {
        int rounds = Boolean.getBoolean("shardleaf.long") ? 50_000 : 500;
        BiFunction<Long, @Nullable String, String> plusOne =
                (key, old) -> String.valueOf(old == null ? 1 : Integer.parseInt(old) + 1);
        new Race()
                .workers(4, worker -> {
                    for (int round = 0; round < rounds; round++) {
                        long key = round % 5;
                        var tables = worker % 2 == 0 ? List.of(tree, hash) : List.of(hash, tree);
                        if (worker == 0) {
                            tables.forEach(table -> table.invoke(key, plusOne));
                        } else {
                            store.transact(each -> tables.forEach(
                                    table -> each.put(table, key, plusOne.apply(key, each.get(table, key)))));
                        }
                    }
                })
                .finish();
        assertEquals(Views.rows(5, String.valueOf(4 * rounds / 5)), Views.rowsOf(tree.scan()));
        assertEquals(Views.rows(5, String.valueOf(4 * rounds / 5)), Views.rowsOf(hash.scan()));
    }
}
