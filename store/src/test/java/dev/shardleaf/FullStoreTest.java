package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.LocalStore;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a store at its cap gives room to, and what it refuses without harm. */
@Tag("slow")
class FullStoreTest {
    private static final int CAP = 8 << 20;
    private static final int VALUE_BYTES = 500;

    private final SplittableRandom random = new SplittableRandom(5);
    private Store store = Store.builder().maxMemory(CAP).open();

    enum Way {
        PUTS,
        PUT_ALL,
        INVOKE,
        TRANSACTION
    }

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    /** The commit may be waiting for this very writer. */
    @Test
    void aWriterGetsThePagesThatACommitHasGatheredWhileThatWaitsForItsLocks() {
        Table<Long, String> table = Views.table(store, "t", IndexKind.TREE, 1);
        PagePool pool = LocalStore.catalogOf(store).pool();
        PageOwner reserve = PageOwner.newReserve(pool);
        PageOwner committing = new PageOwner(pool);
        reserve.gatherSpares(Integer.MAX_VALUE);

        committing.setReserve(reserve);
        assertThatThrownBy(() -> table.put(1L, "one")).isInstanceOf(StoreFullException.class);
        committing.setReserve(null);
        table.put(1L, "one");

        assertThat(table.get(1L)).isEqualTo("one");
    }

    @ParameterizedTest
    @CsvSource({"TRANSACTION, TREE, 1", "TRANSACTION, HASH, 8", "PUT_ALL, TREE, 8", "PUT_ALL, HASH, 1"})
    void aWriteThatCannotFitIsRefusedWithoutEvicting(Way way, IndexKind index, int partitions) {
        Table<Long, String> kept = Views.table(store, "kept", index, partitions);
        kept.putAll(rows(CAP / 5));
        Table<Long, String> cache = fullCache(index);
        long full = cache.size();

        try (Snapshot snapshot = way == Way.TRANSACTION ? store.snapshot() : null) {
            long before = cache.size(); // Opening a snapshot evicts a little.
            assertThatThrownBy(() -> write(way, kept, rows(CAP + CAP / 8))).isInstanceOf(StoreFullException.class);
            assertThat(cache.size()).isEqualTo(before).isGreaterThan(full * 8 / 10);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "PUTS, TREE, 1",
        "PUTS, HASH, 8",
        "PUT_ALL, TREE, 8",
        "PUT_ALL, HASH, 1",
        "INVOKE, TREE, 2",
        "TRANSACTION, TREE, 4",
        "TRANSACTION, HASH, 1"
    })
    void aSnapshotGetsItsShareBesideACache(Way way, IndexKind index, int partitions) {
        Table<Long, String> kept = Views.table(store, "kept", index, partitions);
        Map<Long, String> old = rows(CAP / 5);
        kept.putAll(old);
        fullCache(index);

        try (Snapshot snapshot = store.snapshot()) {
            Map<Long, String> next = rows(CAP / 5);
            write(way, kept, next);
            assertThat(Views.rowsOf(snapshot.scan(kept)).equals(old)).isTrue();
            assertThat(Views.rowsOf(kept.scan()).equals(next)).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCommitDoesNotConflictWithItsOwnEvictions(IndexKind index) {
        Table<Long, String> cache = fullCache(index);
        Map<Long, String> larger = new HashMap<>();
        cache.stream()
                .limit(3_000)
                .forEach(row -> larger.put(row.getKey(), row.getValue().repeat(2)));

        try (Transaction transaction = store.begin()) {
            larger.keySet().retainAll(cache.asMap().keySet());
            transaction.putAll(cache, larger);
            transaction.commit();
        }
        assertThat(Views.rowsOf(cache.scan()).entrySet().containsAll(larger.entrySet()))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "TREE, 1, 20, true",
        "TREE, 64, 20, false",
        "TREE, 7, 3000, true",
        "HASH, 1, 20, true",
        "HASH, 64, 300, false",
        "HASH, 3, 9000, true"
    })
    void aDirectoryThatWasFilledReopensUnderItsCap(
            IndexKind index, int partitions, int longest, boolean shuffled, @TempDir Path directory) {
        store.close();
        Store.Builder builder =
                Store.builder().maxMemory(2 << 20).directory(directory).durability(Durability.BACKGROUND);
        store = builder.open();
        Table<Long, String> table = Views.table(store, "t", index, partitions);
        Map<Long, String> model = new HashMap<>();
        for (int refusals = 0; refusals < 300; ) {
            long key = shuffled ? random.nextLong() : model.size() + refusals;
            String value = "v".repeat(random.nextInt(longest));
            try {
                table.put(key, value);
                model.put(key, value);
            } catch (StoreFullException e) {
                refusals++;
            }
        }

        for (boolean fromCheckpoint : List.of(false, true)) {
            if (fromCheckpoint) {
                store.checkpoint();
            }
            store.close();
            store = builder.open();
            assertThat(Views.rowsOf(Views.table(store, "t", index, partitions).scan())
                            .equals(model))
                    .isTrue();
        }
    }

    private void write(Way way, Table<Long, String> table, Map<Long, String> rows) {
        switch (way) {
            case PUTS -> rows.forEach(table::put);
            case PUT_ALL -> table.putAll(rows);
            case INVOKE -> rows.forEach((key, value) -> table.invoke(key, (same, old) -> value));
            case TRANSACTION -> store.transact(transaction -> transaction.putAll(table, rows));
        }
    }

    private Map<Long, String> rows(int bytes) {
        Map<Long, String> rows = new HashMap<>();
        for (long key = 0; key < bytes / VALUE_BYTES; key++) {
            rows.put(key, Views.randomText(random, VALUE_BYTES));
        }
        return rows;
    }

    private Table<Long, String> fullCache(IndexKind index) {
        Table<Long, String> cache = store.table(
                "cache",
                Codecs.LONG,
                Codecs.STRING,
                TableOptions.defaults().index(index).evictWhenFull(true));
        for (long key = 0; key < 5L * CAP / 4 / VALUE_BYTES; key++) {
            cache.put(key, "c".repeat(VALUE_BYTES));
        }
        return cache;
    }
}
