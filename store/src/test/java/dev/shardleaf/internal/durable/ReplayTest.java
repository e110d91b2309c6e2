package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.durability.internal.Directory;
import dev.shardleaf.durability.internal.Survey;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.journal.LoadJournal;
import dev.shardleaf.internal.partition.RawTable;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ReplayTest {
    private static final int ROWS = 6_000;

    private final SplittableRandom random = new SplittableRandom(1);
    private final Map<Long, String> model = new TreeMap<>();
    private final FakeDisk disk = new FakeDisk();

    @ParameterizedTest
    @EnumSource
    void aCrashBuildsTheIndexOnceAsACheckpointDoes(IndexKind index) {
        FakeDisk crashed;
        try (FakeStore written = FakeStore.open(disk, Durability.WRITTEN)) {
            Table<Long, String> table = table(written.store(), index, 1);
            change(table, 1);
            written.store().checkpoint();
            change(table, 1);
            crashed = disk.afterProcessCrash();
            written.store().checkpoint();
        }
        try (FakeStore clean = FakeStore.open(disk);
                FakeStore recovered = FakeStore.open(crashed)) {
            assertEquals(
                    model, FakeStore.rowsOf(table(recovered.store(), index, 1).scan()));
            assertThat(indexWork(recovered.store())).isLessThan(indexWork(clean.store()) * 11 / 10);
            recovered.store().verify();
        }
    }

    /** The rows go to another store, so a hash table's runs are in the order of another secret. */
    @ParameterizedTest
    @CsvSource({
        "TREE, 1, 9000000, false",
        "TREE, 1, 9000000, true",
        "TREE, 1, 200000, false",
        "TREE, 5, 200000, false",
        "HASH, 3, 9000000, false",
        "HASH, 3, 200000, false"
    })
    void anyHeapAndOrderOfRunsGiveTheSameRows(IndexKind index, int partitions, int heapBytes, boolean loadsUnsorted) {
        FakeDisk crashed;
        try (FakeStore written = FakeStore.open(disk, Durability.WRITTEN)) {
            Table<Long, String> table = table(written.store(), index, partitions);
            if (loadsUnsorted) {
                loadHalfSorted(raw(written.store()));
            } else {
                change(table, 120);
                written.store().checkpoint();
            }
            change(table, 20);
            FakeStore.bulkLoad(table, FakeStore.rows(-5, 50, 7));
            model.putAll(FakeStore.rows(-5, 50, 7));
            crashed = disk.afterProcessCrash();
        }
        Directory directory = Directory.openToRead(crashed, FakeStore.DIRECTORY);
        try (Store store = Store.builder().open()) {
            Table<Long, String> table = table(store, index, partitions);
            Survey survey = directory.survey();
            new Replay(
                            survey,
                            survey.contents().partitions(),
                            stored -> raw(store).partition(stored.number()),
                            3,
                            heapBytes)
                    .run();
            assertEquals(model, FakeStore.rowsOf(table.scan()));
            store.verify();
        } finally {
            directory.close();
        }
    }

    /** Of the run that this leaves, the first piece ascends, and the others have keys from the same range. */
    private void loadHalfSorted(RawTable table) {
        RowBuffer rows = new RowBuffer();
        for (long row = 0; row < ROWS; row++) {
            long key = row < ROWS * 2 / 3 ? 2 * row : 2 * (ROWS - row) - 1;
            rows.put(
                    Codecs.LONG.toBytes(key),
                    Codecs.STRING.toBytes(model.computeIfAbsent(key, unused -> "loaded".repeat(25))));
        }
        new Restore().apply(table.partition(0), rows, 0, ROWS);
        try (LoadJournal journal = table.tableJournal().beginLoad()) {
            journal.write(table.partition(0), ROWS, out -> out.add(rows, 0, ROWS));
            journal.commit();
        }
    }

    private void change(Table<Long, String> table, int valueLength) {
        Batch<Long, String> batch = table.newBatch();
        for (int row = 1; row <= ROWS; row++) {
            long key = random.nextInt(4 * ROWS);
            if (random.nextInt(10) == 0) {
                batch.remove(key);
                model.remove(key);
            } else {
                model.put(key, row + "v".repeat(valueLength));
                batch.put(key, Objects.requireNonNull(model.get(key)));
            }
            if (row % 500 == 0) {
                table.write(batch);
                batch.clear();
            }
        }
    }

    /** A tree that took its keys out of order has split its leaves, and a hash table has written its pages again. */
    private static long indexWork(Store store) {
        return raw(store).partition(0).holding().data().index instanceof HashTable hashed
                ? hashed.pageWrites()
                : raw(store).countIndexPages();
    }

    private static Table<Long, String> table(Store store, IndexKind index, int partitions) {
        return store.table(
                "t",
                Codecs.LONG,
                Codecs.STRING,
                TableOptions.defaults().index(index).partitions(partitions));
    }

    private static RawTable raw(Store store) {
        return Objects.requireNonNull(LocalStore.catalogOf(store).find("t"));
    }
}
