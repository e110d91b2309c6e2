package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.Batch;
import dev.shardleaf.Change;
import dev.shardleaf.Codecs;
import dev.shardleaf.DamagedStoreException;
import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Loader;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.durability.internal.Directory;
import dev.shardleaf.durability.internal.StoredPartition;
import dev.shardleaf.durability.internal.Survey;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.threads.Crew;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.Mode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a store promises beyond its rows, held against a power cut. */
class PromisesTest {
    private final FakeDisk disk = new FakeDisk();
    private final SplittableRandom random = new SplittableRandom(7);

    /** Keeps only what is synced. */
    private FakeStore afterPowerCut(long maxMemory) {
        return FakeStore.open(disk.synced(), FakeStore.DIRECTORY, Durability.SYNCED, maxMemory);
    }

    @ParameterizedTest
    @EnumSource
    void anIdIsNeverReusedAndACloseLeavesNoGap(Durability durability) {
        long last;
        try (FakeStore store = FakeStore.open(disk, durability)) {
            Table<Long, String> table = store.table(3);
            table.appendAll(List.of("a", "b", "c"));
            store.store().checkpoint();
            last = table.append("d");
            table.clear();
            try (FakeStore crashed = afterPowerCut(FakeStore.MEMORY)) {
                assertThat(crashed.table().append("e")).isGreaterThan(last);
            }
        }
        try (FakeStore reopened = FakeStore.open(disk, durability)) {
            assertThat(reopened.table().append("e")).isEqualTo(last + 1);
        }
    }

    @Test
    void aLoadersFlushAndCloseAreSyncedInEveryMode() {
        try (FakeStore store = FakeStore.open(disk, Durability.BACKGROUND)) {
            try (Loader<Long, String> loader = store.table(2).loader()) {
                FakeStore.rows(0, 100, 9).forEach(loader::put);
                loader.flush();
                assertThat(FakeStore.rowsIn(disk.synced())).hasSize(100);
                loader.put(100L, "last");
            }
            assertThat(FakeStore.rowsIn(disk.synced())).hasSize(101);
        }
    }

    @Test
    void aBatchThatAClosureEndsIsKeptAsFarAsItGot() {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.table(3);
            List<Long> keys = LongStream.range(0, 300).boxed().toList();
            assertThatThrownBy(() -> table.invokeAll(keys, (key, old) -> String.valueOf(1000 / (key - 200))))
                    .isInstanceOf(ArithmeticException.class);
            assertThat(FakeStore.rowsIn(disk.synced())).isNotEmpty().isEqualTo(store.rows());
        }
    }

    @Test
    void aBatchThatACheckedExceptionEndsIsKeptToo() {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.table(1);
            assertThatThrownBy(() -> table.invokeAll(
                            List.of(1L, 2L), (key, old) -> key == 1 ? "kept" : throwUndeclared(new IOException())))
                    .isInstanceOf(IOException.class);
            assertThat(FakeStore.rowsIn(disk.synced())).isEqualTo(Map.of(1L, "kept"));
        }
    }

    private static String throwUndeclared(Exception thrown) {
        throw Crew.rethrow(thrown);
    }

    /** Batches that run out of pages go on in further passes, and then fail half-way. */
    @ParameterizedTest
    @EnumSource
    void aStoreAtItsCapKeepsWhatItAppliedAndOpensUnderThatCap(IndexKind index) {
        long cap = 256 << 10;
        try (FakeStore store = FakeStore.open(disk, FakeStore.DIRECTORY, Durability.SYNCED, cap)) {
            Table<Long, String> table = store.store()
                    .table(
                            "t",
                            Codecs.LONG,
                            Codecs.STRING,
                            TableOptions.defaults().index(index).partitions(2));
            int failures = 0;
            for (int step = 0; failures < 12; step++) {
                Batch<Long, String> batch = table.newBatch();
                random.longs(600, 0, 40_000).forEach(key -> batch.put(key, "v"));
                random.longs(600, 0, 40_000).forEach(batch::remove);
                if (catchThrowable(() -> table.write(batch)) instanceof StoreFullException && ++failures % 3 == 0) {
                    try (FakeStore crashed = afterPowerCut(cap)) {
                        assertThat(crashed.rows().equals(store.rows())).isTrue();
                        crashed.store().verify();
                    }
                }
                if (step == 12) {
                    store.store().checkpoint();
                }
            }
        }
    }

    /** A plain replay would need both tables' first rows at once. */
    @Test
    void aStoreOpensUnderACapThatItsHistoryWouldPass() {
        long cap = 1 << 20;
        try (FakeStore store = FakeStore.open(disk, FakeStore.DIRECTORY, Durability.SYNCED, cap)) {
            store.table().putAll(FakeStore.rows(1000, 1800, 900));
            store.store().checkpoint();
            store.table().removeRange(Range.between(1010L, 1800L));
            FakeStore.bulkLoad(store.store().table("u", Codecs.LONG, Codecs.STRING), FakeStore.rows(0, 700, 900));
            try (FakeStore crashed = afterPowerCut(cap)) {
                assertThat(crashed.rows()).isEqualTo(FakeStore.rows(1000, 1010, 900));
                assertThat(crashed.store()
                                .table("u", Codecs.LONG, Codecs.STRING)
                                .size())
                        .isEqualTo(700);
                crashed.store().verify();
            }
        }
    }

    @Test
    void threadsShareTheRecoveryOfOneLargeTree() {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.table();
            table.putAll(FakeStore.rows(0, 20_000, 60));
            store.store().checkpoint();
            table.putAll(FakeStore.rows(15_000, 30_000, 5));
            table.removeRange(Range.between(9_000L, 16_000L));
            try (FakeStore crashed = afterPowerCut(FakeStore.MEMORY)) {
                assertThat(crashed.table().partition(0).digest())
                        .isEqualTo(table.partition(0).digest());
                assertThat(crashed.table().partition(0).position()).isEqualTo(42_000);
                crashed.store().verify();
            }
        }
    }

    /** A heap that holds a few rows at a time stands for a log that is far larger than the heap. */
    @ParameterizedTest
    @EnumSource
    void bothKindsOfReplayWorkInManySteps(IndexKind index) {
        try (FakeStore store = FakeStore.open(disk)) {
            TableOptions options = TableOptions.defaults().index(index).partitions(3);
            Table<Long, String> table = store.store().table("t", Codecs.LONG, Codecs.STRING, options);
            for (int round = 0; round < 5; round++) {
                table.putAll(FakeStore.rows(100L * round, 100L * round + 200, round));
                table.removeAll(random.longs(50, 0, 600).boxed().toList());
            }
            Survey survey =
                    Directory.openToRead(disk.synced(), FakeStore.DIRECTORY).survey();
            for (boolean frugal : new boolean[] {false, true}) {
                try (Store memory = Store.builder().open()) {
                    Table<Long, String> copy = memory.table("t", Codecs.LONG, Codecs.STRING, options);
                    RawTable raw =
                            Objects.requireNonNull(LocalStore.catalogOf(memory).find("t"));
                    List<StoredPartition> all = survey.contents().partitions();
                    if (frugal) {
                        new FrugalReplay(survey, all, stored -> raw.partition(stored.number()), 4_000).run();
                    } else {
                        new Replay(survey, all, stored -> raw.partition(stored.number()), 1, 4_000).run();
                    }
                    assertThat(FakeStore.rowsOf(copy.scan())).isEqualTo(store.rows());
                    memory.verify();
                }
            }
        }
    }

    @Test
    void writersWhoWaitTogetherShareASync() throws InterruptedException {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.table();
            disk.observer = (operation, file) -> {
                while (operation.equals("sync") && table.size() < 16) {
                    LockSupport.parkNanos(100_000);
                }
            };
            int before = disk.syncs;
            List<Thread> writers = LongStream.range(0, 16)
                    .mapToObj(key -> new Thread(() -> table.put(key, "v")))
                    .toList();
            writers.forEach(Thread::start);
            for (Thread writer : writers) {
                writer.join();
            }
            disk.observer = (operation, file) -> {};
            assertThat(disk.syncs - before).isBetween(1, 3);
            assertThat(FakeStore.rowsIn(disk.synced())).hasSize(16);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 6, 16, 33, 100})
    void aBulkLoadWritesLittleMoreThanItsPayloadAlsoIntoATableWithRows(int valueBytes) {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.table(8);
            FakeStore.bulkLoad(table, FakeStore.rows(0, 3000, 1));
            long before = disk.writtenBytes;
            FakeStore.bulkLoad(table, FakeStore.rows(2000, 8000, valueBytes));
            store.catalog().doChores();
            assertThat(disk.writtenBytes - before).isLessThan((long) (1.2 * 6000 * (Long.BYTES + valueBytes)));
            assertThat(FakeStore.rowsIn(disk.synced())).hasSize(8000).isEqualTo(store.rows());
        }
    }

    /** A load's rows show in memory before it commits, so a checkpoint may read them. This one plays the load's part. */
    @Test
    void aCheckpointDoesNotKeepTheRowsOfALoadThatFailed() {
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().putAll(FakeStore.rows(0, 500, 1000));
            RawTable table = Objects.requireNonNull(store.catalog().catalog().find("t"));
            RowEncoder phantom = new RowEncoder(new RowBuffer());
            phantom.addPut(
                    table.pageBytes(), Codecs.LONG, 200L, Codecs.STRING, "never committed", table.defaultDeadline());
            phantom.addPut(
                    table.pageBytes(),
                    Codecs.LONG,
                    200L,
                    Codecs.STRING,
                    Objects.requireNonNull(store.table().get(200L)),
                    table.defaultDeadline());
            int[] writes = {0}; // The file's header, and then blocks of 130 rows.
            disk.observer = (operation, file) -> {
                int write = operation.equals("write") && file.toString().endsWith(".rows") ? ++writes[0] : 0;
                if (write == 2 || write == 4) {
                    new Restore().apply(table.partition(0), phantom.rows(), write / 2 - 1, write / 2);
                }
                if (write == 4) {
                    table.tableJournal().beginLoad().close();
                }
            };
            store.store().checkpoint();
            assertThat(writes[0]).isGreaterThan(4);
            assertThat(FakeStore.rowsIn(disk.synced()).get(200L))
                    .isEqualTo(store.table().get(200L))
                    .hasSize(1000);
        }
    }

    @Test
    void theDirectoryStaysWithinAFewTimesTheData() {
        try (FakeStore store = FakeStore.open(disk, Durability.BACKGROUND)) {
            Table<Long, String> table = store.table(4);
            for (int round = 0; round < 60; round++) {
                if (round % 20 < 10) {
                    table.putAll(FakeStore.rows(0, 300, 1000));
                } else {
                    FakeStore.bulkLoad(table, FakeStore.rows(0, 300, 1000));
                }
                store.catalog().doChores();
                assertThat(disk.usedBytes()).isLessThan(3 << 20);
            }
            assertThat(store.store().stats().diskBytes()).isBetween(300_000L, disk.usedBytes());
        }
    }

    @Test
    void aClearFreesItsFilesAndItsLogButOnlyOnceItIsSynced() {
        try (FakeStore store = FakeStore.open(disk, Durability.BACKGROUND)) {
            FakeStore.bulkLoad(store.table(), FakeStore.rows(0, 10, 100));
            store.table().putAll(FakeStore.rows(0, 2, 600_000));
            store.store().sync();
            store.table().clear();
            disk.observer = (operation, file) -> {
                if (operation.equals("delete")) {
                    assertThat(FakeStore.rowsIn(disk.synced()).keySet()).isEmpty();
                }
            };
            ((StoreLog) store.catalog().catalog().journal()).upkeep().doWhatIsDue();
            assertThat(disk.usedBytes()).isLessThan(5_000);
        }
    }

    @Test
    void aCheckpointWritesOnlyChangedPartitions() {
        try (FakeStore store = FakeStore.open(disk)) {
            store.table(10).putAll(FakeStore.rows(0, 1000, 100));
            store.store().checkpoint();
            store.table().put(1L, "changed");
            long before = disk.writtenBytes;
            store.store().checkpoint();
            assertThat(disk.writtenBytes - before).isBetween(5_000L, 20_000L);
            assertThat(store.store().stats().logBytes()).isZero();
            assertThat(FakeStore.rowsIn(disk.synced())).isEqualTo(store.rows());
        }
    }

    @Test
    void aBackupThatACrashEndsIsWholeOrHasNoRows() {
        Path target = Path.of("/backup").toAbsolutePath();
        List<FakeDisk> crashes = new ArrayList<>();
        try (FakeStore store = FakeStore.open(disk, Durability.BACKGROUND)) {
            FakeStore.bulkLoad(store.table(2), FakeStore.rows(0, 10, 5));
            store.table().putAll(FakeStore.rows(10, 20, 5));
            disk.observer = (operation, file) -> crashes.add(disk.afterPowerCut(random));
            store.store().backup(target);
            disk.observer = (operation, file) -> {};
            crashes.add(disk.synced());
        }
        List<Integer> sizes = new ArrayList<>();
        for (FakeDisk crashed : crashes) {
            try (FakeStore copy = FakeStore.open(crashed, target, Durability.SYNCED, FakeStore.MEMORY)) {
                sizes.add(copy.store().tableNames().isEmpty() ? 0 : copy.rows().size());
            } catch (DamagedStoreException refused) {
                sizes.add(0);
            }
        }
        assertThat(sizes).containsOnly(0, 20).endsWith(20);
    }

    /** Any other writer's sync may come between two entries. Here a hook makes it. */
    @Test
    void aFollowersClearIsKeptTogetherWithItsPosition() {
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().put(1L, "one");
            LocalPartition partition =
                    Objects.requireNonNull(store.catalog().catalog().find("t")).partition(0);
            Intake intake = Intake.open(partition, Mode.REPLACE, new Intake.Scratch());
            Intake.complete(List.of(new Intake.Whole(intake, new Stand(Lineage.fresh(), 1))), PartitionState.BACKUP);
            List<FakeDisk> crashes = new ArrayList<>();
            partition.watch(new ChangeHook() {
                @Override
                public void cleared() {
                    store.store().sync();
                    crashes.add(disk.synced());
                }

                @Override
                public void changed(RowList before, RowList after, Change.Cause cause) {}

                @Override
                public void lost(Throwable cause) {}
            });
            intake.clear(2);
            try (FakeStore crashed = FakeStore.open(crashes.get(0))) {
                assertThat(crashed.rows()).isEmpty();
                assertThat(crashed.table().partition(0).position()).isEqualTo(2);
            }
        }
    }
}
