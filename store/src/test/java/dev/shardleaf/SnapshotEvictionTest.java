package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What snapshots and transactions read, and may commit, once a full store has evicted rows from under them. */
class SnapshotEvictionTest {
    private static final String VALUE = "v".repeat(400);
    private static final int KEYS = 6_000;

    private final Store store = Store.builder().maxMemory(2 << 20).open();
    private long nextKey;

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @ParameterizedTest
    @EnumSource
    void aLookupIsRightOrThrowsAndTheSnapshotGoesOn(IndexKind index) {
        Table<Long, String> other = Views.table(store, "other", index, 1);
        other.put(1L, "one");
        Table<Long, String> cache = fullCache(index, 4);
        try (Snapshot snapshot = store.snapshot()) {
            Map<Long, String> before = Views.rowsOf(snapshot.scan(cache));
            List<Long> lost = evictSome(cache, before);
            cache.put(lost.get(0), "back again"); // Its old version says that it was absent.

            for (long key : lost) {
                assertThatThrownBy(() -> snapshot.get(cache, key))
                        .isInstanceOf(SnapshotTooOldException.class)
                        .hasMessageContainingAll("the store was full", "evicted rows of table 'cache'", "maxMemory");
            }
            assertThatThrownBy(() -> snapshot.getAll(cache, lost)).isInstanceOf(SnapshotTooOldException.class);
            List<Long> kept = before.keySet().stream()
                    .filter(cache::containsKey)
                    .filter(key -> !lost.contains(key))
                    .toList();
            assertThat(snapshot.getAll(cache, kept)).isNotEmpty().containsOnly(VALUE);
            assertThat(LongStream.range(-1_000, 0).filter(key -> readsAsAbsent(snapshot, cache, key)))
                    .hasSizeGreaterThan(900);
            assertThat(Views.rowsOf(snapshot.scan(other))).isEqualTo(Map.of(1L, "one"));
            assertThat(snapshot.get(other, lost.get(1))).isNull();
        }
    }

    @ParameterizedTest
    @EnumSource
    void scansThrowEvenIfUnderWayButNotThoseOfALaterSnapshot(IndexKind index) {
        Table<Long, String> cache = fullCache(index, 4);
        try (Snapshot snapshot = store.snapshot()) {
            Cursor<Long, String> underWay = snapshot.scan(cache);
            assertThat(underWay.next()).isTrue();
            List<Long> lost = evictSome(cache, Views.rowsOf(snapshot.scan(cache)));

            assertThatThrownBy(() -> Views.rowsOf(underWay)).isInstanceOf(SnapshotTooOldException.class);
            assertThatThrownBy(() -> Views.rowsOf(snapshot.scan(cache))).hasMessageContaining("cannot scan the table");
            try (Snapshot later = store.snapshot()) {
                assertThat(Views.rowsOf(later.scan(cache))).isEqualTo(Views.rowsOf(cache.scan()));
                assertThat(later.getAll(cache, lost)).containsOnlyNulls();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRowThatWasPatchedIsKeptWhenItIsEvicted(IndexKind index) {
        Table<Long, String> cache = fullCache(index, 1);
        try (Snapshot snapshot = store.snapshot()) {
            List<Long> patched = cache.asMap().keySet().stream().limit(20).toList();
            patched.forEach(key -> cache.put(key, "w" + VALUE.substring(1)));
            // A row that takes most of the store evicts the others, however recently they were used.
            for (int i = 0; i < 20 && patched.stream().allMatch(cache::containsKey); i++) {
                cache.put(nextKey++, "x".repeat(1_800_000));
            }

            assertThat(patched).anyMatch(key -> !cache.containsKey(key));
            assertThat(snapshot.getAll(cache, patched)).containsOnly(VALUE);
        }
    }

    @Test
    void aTransactionReadsItsOwnWriteOfALostKeyAndItsCommitConflicts() {
        Table<Long, String> cache = fullCache(IndexKind.TREE, 1);
        try (Transaction transaction = store.begin()) {
            long lost = evictSome(cache, Views.rowsOf(transaction.scan(cache))).get(0);
            assertThatThrownBy(() -> transaction.get(cache, lost)).hasMessageStartingWith("The transaction cannot");

            transaction.put(cache, lost, "mine");
            assertThat(transaction.get(cache, lost)).isEqualTo("mine");
            assertThatThrownBy(transaction::commit)
                    .isInstanceOf(ConflictException.class)
                    .hasMessageContaining("evicted");
            assertThat(cache.containsKey(lost)).isFalse();
        }
    }

    @Test
    void aTransactionThatHasLostRowsCommitsOtherKeys() {
        Table<Long, String> cache = fullCache(IndexKind.TREE, 1);
        try (Transaction transaction = store.begin()) {
            long lost = evictSome(cache, Views.rowsOf(transaction.scan(cache))).get(0);
            assertThatThrownBy(() -> transaction.get(cache, lost)).isInstanceOf(SnapshotTooOldException.class);
            transaction.put(cache, -1L, "new");
            transaction.commit();
        }
        assertThat(cache.get(-1L)).isEqualTo("new");
    }

    @Test
    void aCommitWhoseTablesFitOnlyOneAtATimeEvictsNothingForItsOldVersions() {
        try (Store large = Store.builder().maxMemory(8 << 20).open()) {
            List<Table<Long, String>> tables = List.of(
                    Views.table(large, "first", IndexKind.TREE, 1), Views.table(large, "second", IndexKind.TREE, 1));
            tables.forEach(table -> table.putAll(Views.rows(3_000, VALUE)));
            Table<Long, String> cache = large.table(
                    "cache", Codecs.LONG, Codecs.STRING, TableOptions.defaults().evictWhenFull(true));
            Views.rows(15_000, VALUE).forEach(cache::put);

            try (Snapshot snapshot = large.snapshot();
                    Transaction transaction = large.begin()) {
                long evictions = large.stats().evictions();
                tables.forEach(table -> transaction.putAll(table, Views.rows(3_000, "w".repeat(1_300))));

                assertThatThrownBy(transaction::commit).isInstanceOf(StoreFullException.class);
                assertThat(large.stats().evictions()).isEqualTo(evictions);
                assertThat(Views.rowsOf(snapshot.scan(cache))).hasSize((int) cache.size());
            }
        }
    }

    private Table<Long, String> fullCache(IndexKind index, int partitions) {
        TableOptions options = TableOptions.defaults().index(index).partitions(partitions);
        Table<Long, String> cache = store.table("cache", Codecs.LONG, Codecs.STRING, options.evictWhenFull(true));
        while (nextKey < KEYS) {
            cache.put(nextKey++, VALUE);
        }
        assertThat(cache.size()).isLessThan(KEYS);
        return cache;
    }

    /** Puts new keys until some of these rows have been evicted, and returns their keys. */
    private List<Long> evictSome(Table<Long, String> cache, Map<Long, String> rows) {
        List<Long> lost = new ArrayList<>();
        while (lost.size() < 2) {
            for (int i = 0; i < 100; i++) {
                cache.put(nextKey++, VALUE);
            }
            lost = rows.keySet().stream().filter(key -> !cache.containsKey(key)).toList();
        }
        return lost;
    }

    private static boolean readsAsAbsent(Snapshot snapshot, Table<Long, String> table, long key) {
        try {
            return snapshot.get(table, key) == null;
        } catch (SnapshotTooOldException mistakenForLost) {
            return false;
        }
    }
}
