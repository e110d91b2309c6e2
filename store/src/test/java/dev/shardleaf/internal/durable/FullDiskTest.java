package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.Change;
import dev.shardleaf.Codecs;
import dev.shardleaf.DiskFullException;
import dev.shardleaf.Durability;
import dev.shardleaf.Loader;
import dev.shardleaf.Range;
import dev.shardleaf.StorageException;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.durability.internal.Upkeep;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.Outlet;
import dev.shardleaf.internal.transfer.OutletGroup;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A disk that fills up, and one whose sync fails. */
@Timeout(60)
@Tag("slow")
class FullDiskTest {
    private final FakeDisk disk = new FakeDisk();
    private final Map<Long, String> acknowledged = new TreeMap<>();

    /** Takes every byte of the disk, which the store does only where the free space is misreported. */
    private void fill(Table<Long, String> table) {
        disk.phantomBytes = 1 << 30;
        assertThatThrownBy(() -> {
                    for (long key = acknowledged.size(); ; key += 10) {
                        table.putAll(FakeStore.rows(key, key + 10, 300));
                        acknowledged.putAll(FakeStore.rows(key, key + 10, 300));
                    }
                })
                .isInstanceOf(DiskFullException.class)
                .hasMessageContaining("no room");
    }

    /** Each partition's first change after an opening also writes its lineage, which grows with the openings. */
    @ParameterizedTest
    @ValueSource(strings = {"clear", "removeAll", "commit", "bulk load"})
    void aFirstChangeToManyPartitionsIsWholeOrRefused(String change) {
        Map<Long, String> rows = FakeStore.rows(0, 2_000, 1);
        for (int opening = 0; opening < 16; opening++) {
            try (FakeStore store = FakeStore.open(disk, Durability.SYNCED, 16 << 20, 1024)) {
                store.table(512).putAll(rows);
            }
        }
        Set<Boolean> outcomes = new HashSet<>();
        for (long free : new long[] {16 << 10, 64 << 10, 96 << 10, 1 << 20}) {
            FakeDisk tight = disk.afterProcessCrash();
            try (FakeStore store = FakeStore.open(tight, Durability.SYNCED, 16 << 20, 1024)) {
                Table<Long, String> table = store.table(512);
                tight.leaveFree(free, false);
                Throwable refusal = catchThrowable(() -> {
                    switch (change) {
                        case "clear" -> table.clear();
                        case "removeAll" -> table.removeAll(rows.keySet());
                        case "commit" ->
                            store.store().transact(transaction -> transaction.removeAll(table, rows.keySet()));
                        default -> FakeStore.bulkLoad(table, FakeStore.rows(0, 2_000, 2));
                    }
                });
                outcomes.add(refusal == null);
                if (refusal != null) {
                    assertThat(refusal).isInstanceOf(DiskFullException.class);
                    assertThat(table.asMap()).isEqualTo(rows);
                }
                assertThat(FakeStore.rowsIn(tight.afterProcessCrash())).isEqualTo(table.asMap());
                store.store().dropTable("t");
                store.store().verify();
            }
        }
        assertThat(outcomes).isEqualTo(change.equals("clear") ? Set.of(true) : Set.of(true, false));
    }

    @Test
    void aClearStopsBeforeAPartitionWhoseLineageDoesNotFit() {
        try (FakeStore store = FakeStore.open(disk, Durability.WRITTEN, 16 << 20, 1024)) {
            Table<Long, String> table = store.table(512);
            for (int partition = 0; partition < 512; partition++) {
                table.partition(partition).drop();
                table.partition(partition).own(); // This gives it a lineage.
            }
        }
        for (int opening = 0; opening < 16; opening++) {
            try (FakeStore store = FakeStore.open(disk, Durability.WRITTEN, 16 << 20, 1024)) {
                store.table(512).putAll(FakeStore.rows(0, 2_000, 1));
            }
        }
        try (FakeStore store = FakeStore.open(disk, Durability.SYNCED, 16 << 20, 1024)) {
            Table<Long, String> table = store.table(512);
            disk.leaveFree(40_000, false);

            assertThatThrownBy(table::clear).isInstanceOf(DiskFullException.class);
            store.store().sync();
            assertThat(FakeStore.rowsIn(disk.afterProcessCrash())).isNotEmpty().isEqualTo(table.asMap());
            store.store().dropTable("t");
            store.store().verify();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFullDiskRefusesWritesUnappliedUntilThereIsRoom(Durability durability) {
        disk.capacity = 200_000;
        try (FakeStore store = FakeStore.open(disk, durability)) {
            Table<Long, String> table = store.table(4);
            fill(table);
            assertThat(acknowledged).hasSizeGreaterThan(400);
            assertThat(store.rows()).isEqualTo(acknowledged);
            assertThatThrownBy(store.store()::checkpoint).isInstanceOf(DiskFullException.class);
            assertThatThrownBy(() -> FakeStore.bulkLoad(table, FakeStore.rows(0, 2000, 99)))
                    .isInstanceOf(DiskFullException.class);
            assertThat(store.rows()).isEqualTo(acknowledged);
            store.store().sync();
            assertThat(FakeStore.rowsIn(disk.afterPowerCut(new SplittableRandom(1))))
                    .isEqualTo(acknowledged);

            disk.capacity = 400_000;
            int before = acknowledged.size();
            fill(table);
            assertThat(acknowledged).hasSizeGreaterThan(before);
            store.store().verify();
        }
        assertThat(FakeStore.rowsIn(disk)).as("opened on the full disk").isEqualTo(acknowledged);
        assertThat(disk.openFiles).isZero();
    }

    @Test
    void aPartitionThatIsFirstSuppliedOnAFullDiskKeepsItsHistory() {
        disk.capacity = 200_000;
        Stand supplied;
        try (FakeStore store = FakeStore.open(disk)) {
            fill(store.table(1));
            supplied = share(store, Stand.NONE);
            assertThat(supplied.lineage().isEmpty()).isFalse();
            store.store().verify();
        }
        disk.capacity = 400_000;
        try (FakeStore store = FakeStore.open(disk)) {
            store.table(1).put(-1L, "later");
            assertThat(share(store, supplied).contains(supplied)).isTrue();
            store.store().verify();
        }
    }

    private static Stand share(FakeStore store, Stand held) {
        TransferTable table = new TransferStore(store.store()).find("t");
        Outlet outlet = new OutletGroup(List.of(table), 0, null, new CopyCursor.Scratch(1024)).outlet(0);
        outlet.meet(held);
        return outlet.stand();
    }

    @Test
    void droppingATableFreesAFullDisk() {
        disk.capacity = 200_000;
        try (FakeStore store = FakeStore.open(disk)) {
            fill(store.table());
            store.store().dropTable("t");
            store.catalog().doChores();
            assertThat(disk.usedBytes()).isLessThan(5_000);
            acknowledged.clear();
            fill(store.table());
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(acknowledged).hasSizeGreaterThan(400);
    }

    @ParameterizedTest
    @EnumSource
    void aClosureWhoseResultDoesNotFitChangesNothing(Durability durability) {
        disk.capacity = 150_000;
        String large = "x".repeat(200_000);
        try (FakeStore store = FakeStore.open(disk, durability)) {
            Table<Long, String> table = store.table();
            table.put(1L, "one");
            List<Change<Long, String>> heard = new CopyOnWriteArrayList<>();
            Subscription listening = table.listen(heard::add);
            for (Runnable write : List.<Runnable>of(
                    () -> table.invoke(1L, (key, old) -> large),
                    () -> table.invoke(2L, (key, old) -> large),
                    () -> table.invokeAll(List.of(1L, 2L), (key, old) -> large),
                    () -> table.asMap().merge(1L, "", (old, given) -> large),
                    () -> table.asMap().replaceAll((key, old) -> large),
                    () -> table.putIfAbsent(2L, large))) {
                assertThatThrownBy(write::run).isInstanceOf(DiskFullException.class);
                assertThat(store.rows()).isEqualTo(Map.of(1L, "one"));
            }
            listening.flush();
            assertThat(heard).isEmpty();
            table.put(3L, "three");
            store.store().verify();
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(Map.of(1L, "one", 3L, "three"));
    }

    /** A leaf holds the keys' prefix once, and the log has it for each of them. */
    @Test
    void aRangeWhoseKeysDoNotFitTheLogLosesNoRow() {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<String, Long> table = store.store().table("long keys", Codecs.STRING, Codecs.LONG);
            LongStream.range(100, 200).forEach(key -> table.put("k".repeat(1000) + key, key));
            store.store().checkpoint();
            disk.capacity = disk.usedBytes() + 50_000;
            assertThatThrownBy(() -> table.removeRange(Range.all())).isInstanceOf(DiskFullException.class);
            assertThat(table.size()).isEqualTo(100);
            store.store().sync();
        }
    }

    @Test
    void aLoaderSaysThatTheDiskIsFull() {
        disk.capacity = 100_000;
        try (FakeStore store = FakeStore.open(disk)) {
            assertThatThrownBy(() -> {
                        try (Loader<Long, String> loader = store.table().loader()) {
                            FakeStore.rows(0, 2000, 100).forEach(loader::put);
                        }
                    })
                    .isInstanceOf(DiskFullException.class);
        }
    }

    /** Fails each sync of a write, a bulk load and a checkpoint in turn. */
    @Test
    void aFailedSyncStopsWritesForGood() {
        int failures = 0;
        for (; failsAtSync(failures + 1); failures++) {}
        assertThat(failures).isGreaterThan(8);
    }

    private static boolean failsAtSync(int number) {
        FakeDisk failing = new FakeDisk();
        Map<Long, String> kept = FakeStore.rows(0, 10, 20);
        try (FakeStore store = FakeStore.open(failing)) {
            Table<Long, String> table = store.table();
            table.putAll(kept);
            int last = failing.syncs + number;
            failing.observer =
                    (operation, file) -> failing.failsNextSync = operation.equals("sync") && failing.syncs + 1 == last;
            Throwable failure = catchThrowable(() -> {
                table.putAll(FakeStore.rows(10, 20, 20));
                kept.putAll(FakeStore.rows(10, 20, 20));
                FakeStore.bulkLoad(table, FakeStore.rows(20, 30, 20));
                kept.putAll(FakeStore.rows(20, 30, 20));
                store.store().checkpoint();
            });
            failing.observer = (operation, file) -> {};
            if (failure == null) {
                assertThat(failing.syncs).isLessThan(last);
                return false;
            }
            assertThat(failure).isExactlyInstanceOf(StorageException.class).hasMessageContaining("no more writes");
            for (Runnable write : List.<Runnable>of(
                    () -> table.put(-1L, "no"),
                    table::clear,
                    store.store()::checkpoint,
                    () -> store.store().dropTable("t"))) {
                assertThatThrownBy(write::run).isExactlyInstanceOf(StorageException.class);
            }
            assertThat(store.rows()).containsAllEntriesOf(kept).doesNotContainKey(-1L);
            assertThat(store.store().stats().writesStopped()).isTrue();
            store.close();
            assertThat(failing.syncs).as("no sync is tried again").isEqualTo(last);
        }
        assertThat(FakeStore.rowsIn(failing.afterPowerCut(new SplittableRandom(number))))
                .containsAllEntriesOf(kept);
        try (FakeStore reopened = FakeStore.open(failing)) { // The system still shows what it failed to write.
            reopened.table().put(-2L, "later");
            assertThat(FakeStore.rowsIn(failing.afterPowerCut(new SplittableRandom(number))))
                    .isEqualTo(reopened.rows());
        }
        return true;
    }

    @Test
    void closeSaysWhenAcknowledgedWritesWereNotSynced() {
        FakeStore store = FakeStore.open(disk, Durability.BACKGROUND);
        store.table().put(1L, "one");
        disk.failsNextSync = true;
        assertThatThrownBy(store::close).isInstanceOf(StorageException.class).hasMessageContaining("may be lost");
        assertThat(disk.openFiles).isZero();
    }

    /** The disk fills once each load has written its rows, and the loads' records use up the log's room. */
    @Test
    void aLoadWhoseRecordDoesNotFitIsRefusedWhollyAndStopsNothing() {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.table(300);
            disk.observer = (operation, file) -> {
                if (operation.equals("sync") && file.toString().endsWith(".rows")) {
                    disk.capacity = disk.usedBytes();
                }
            };
            assertThatThrownBy(() -> {
                        for (long key = 0; ; key += 500) {
                            disk.capacity = 1 << 24;
                            FakeStore.bulkLoad(table, FakeStore.rows(key, key + 500, 1));
                            acknowledged.putAll(FakeStore.rows(key, key + 500, 1));
                        }
                    })
                    .isInstanceOf(DiskFullException.class);
            disk.observer = (operation, file) -> {};
            disk.capacity = 1 << 24;
            table.put(-1L, "later");
            acknowledged.put(-1L, "later");
            assertThat(store.rows()).isEqualTo(acknowledged);
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(acknowledged);
    }

    @Test
    void aTableThatDoesNotFitIsNotCreatedAndLeavesRoomToDrop() {
        disk.capacity = 200_000;
        try (FakeStore store = FakeStore.open(disk)) {
            fill(store.table());
            TableOptions large = TableOptions.defaults().metadata("m".repeat(60_000));
            assertThatThrownBy(() -> store.store().table("u", Codecs.LONG, Codecs.STRING, large))
                    .isInstanceOf(DiskFullException.class);
            assertThat(store.store().tableNames()).containsExactly("t");
            assertThat(store.store().dropTable("t")).isTrue();
        }
    }

    @Test
    void anotherWritersReservationDoesNotFailADrop() {
        try (FakeStore store = FakeStore.open(disk, Durability.BACKGROUND)) {
            Table<Long, String> table = store.table();
            Journal other = store.catalog().catalog().journal();
            other.reserve(200_000, false);
            table.putAll(FakeStore.rows(0, 1, 9));
            disk.capacity = disk.usedBytes();
            assertThat(store.store().dropTable("t")).isTrue();
            other.unreserve(200_000);
        }
    }

    @Test
    void aSweepThatAFullDiskHoldsUpIsTriedAgain() {
        try (FakeStore store = FakeStore.open(disk)) {
            FakeStore.bulkLoad(store.store().table("u", Codecs.LONG, Codecs.STRING), FakeStore.rows(0, 10, 9));
            Table<Long, String> table = store.table();
            table.put(0L, "makes room in the log");
            store.store().dropTable("u");
            disk.capacity = disk.usedBytes();
            StoreLog journal = (StoreLog) store.catalog().catalog().journal();
            // An entry with no reservation stands for a disk that takes back room which it had given.
            journal.log().append(2, entries -> entries.setting("filler", "x".repeat(200_000)));
            Upkeep upkeep = journal.upkeep();
            assertThatThrownBy(upkeep::doWhatIsDue).isInstanceOf(DiskException.class);

            disk.capacity = 1 << 20;
            upkeep.doWhatIsDue();
            assertThat(disk.files().keySet()).noneMatch(file -> file.toString().endsWith(".rows"));
        }
    }

    /** A checkpoint runs, and the disk fills, between a write's reservation and its append. */
    @ParameterizedTest
    @EnumSource
    void aNewLogFileHasTheRoomThatAWriteWasPromised(Durability durability) {
        String large = "x".repeat(50_000);
        try (FakeStore store = FakeStore.open(disk, durability)) {
            Table<Long, String> table = store.table();
            PagePool pool = store.catalog().catalog().pool();
            pool.beforeAllocation(() -> {
                pool.beforeAllocation(() -> {});
                CompletableFuture.runAsync(store.store()::checkpoint).join();
                disk.capacity = disk.usedBytes();
            });
            table.put(1L, large);
            assertThatThrownBy(() -> table.put(2L, large)).isInstanceOf(DiskFullException.class);
            assertThat(store.rows()).containsOnlyKeys(1L);
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(Map.of(1L, large));
    }

    /** The disk reports room for all the rows, and has it for most. */
    @Test
    void aCheckpointThatFilledTheDiskIsNotRepeatedUntilThereIsMoreRoom() {
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().putAll(FakeStore.rows(0, 4_000, 300));
            disk.capacity = disk.usedBytes() + 900_000;
            disk.phantomBytes = 1 << 30;
            assertThatThrownBy(store.catalog()::doChores).isInstanceOf(DiskFullException.class);
            assertThat(disk.writtenBytes).as("with the vain attempt").isGreaterThan(disk.capacity);

            Set<Path> files = disk.files().keySet();
            assertThatThrownBy(store.catalog()::doChores).isInstanceOf(DiskFullException.class);
            assertThat(disk.files().keySet())
                    .as("each attempt starts a log file")
                    .isEqualTo(files);

            disk.capacity = disk.usedBytes() + 1_400_000;
            store.catalog().doChores();
            assertThat(store.store().stats().logBytes()).isLessThan(1_000);
        }
    }

    @ParameterizedTest
    @CsvSource({"4000, 300", "40, 30000"})
    void aCheckpointThatCannotFitIsNotStarted(int rows, int valueLength) {
        try (FakeStore store = FakeStore.open(disk)) {
            store.table().putAll(FakeStore.rows(0, rows, valueLength));
            disk.capacity = disk.usedBytes() + 300_000;
            Set<Path> files = disk.files().keySet();

            assertThatThrownBy(store.catalog()::doChores).isInstanceOf(DiskFullException.class);
            assertThat(disk.files().keySet()).isEqualTo(files);
        }
    }

    /** Many small partitions leave pages nearly empty, and so does the removal of most rows. */
    @ParameterizedTest
    @CsvSource({"1024, 2000, 1", "1, 20000, 12"})
    void nearlyEmptyPagesDoNotHoldBackACheckpointThatFits(int partitions, int rows, int keptOneIn) {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.table(partitions);
            Map<Long, String> kept = FakeStore.rows(0, rows, 300);
            table.putAll(kept);
            table.removeAll(
                    kept.keySet().stream().filter(key -> key % keptOneIn != 0).toList());
            kept.keySet().removeIf(key -> key % keptOneIn != 0);
            table.putAll(kept);
            disk.capacity = disk.usedBytes() + 2 * 300L * kept.size();

            store.catalog().doChores();
            assertThat(store.store().stats().logBytes()).isLessThan(1_000);
        }
    }

    /** Each page is left with the slots of hundreds of rows that have gone. */
    @Test
    void vacantSlotsDoNotHoldBackACheckpointThatFits() {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.table();
            Map<Long, String> rows = FakeStore.rows(0, 200_000, 0);
            table.putAll(rows);
            table.removeAll(rows.keySet().stream().filter(key -> key % 20 != 0).toList());
            leaveRoom(store, 140_000);

            store.catalog().doChores();
            assertThat(store.store().stats().logBytes()).isLessThan(1_000);
        }
    }

    @Test
    void aVainCheckpointOfNearlyEmptyPagesIsNotRepeatedForAFewMoreBytes() {
        try (FakeStore store = FakeStore.open(disk)) {
            checkpointNearlyEmptyPagesInVain(store);
            Set<Path> files = disk.files().keySet();

            leaveRoom(store, 104_000);
            assertThatThrownBy(store.catalog()::doChores).isInstanceOf(DiskFullException.class);
            assertThat(disk.files().keySet()).isEqualTo(files);
        }
    }

    @Test
    void aVainCheckpointOfNearlyEmptyPagesIsRepeatedOnceTheyAreCleared() {
        try (FakeStore store = FakeStore.open(disk)) {
            checkpointNearlyEmptyPagesInVain(store);

            store.table().clear();
            store.catalog().doChores();
            assertThat(store.store().stats().logBytes()).isLessThan(1_000);
        }
    }

    private void checkpointNearlyEmptyPagesInVain(FakeStore store) {
        Map<Long, String> rows = FakeStore.rows(0, 60_000, 100);
        store.table().putAll(rows);
        store.table()
                .removeAll(rows.keySet().stream().filter(key -> key % 35 != 0).toList());
        leaveRoom(store, 100_000);
        disk.phantomBytes = 1 << 30;
        assertThatThrownBy(store.catalog()::doChores).isInstanceOf(DiskFullException.class);
        assertThat(disk.files())
                .as("the attempt's log file")
                .containsKey(FakeStore.DIRECTORY.resolve("0000000002.log"));
    }

    /** Leaves this much once the log has given back the room that it took ahead. */
    private void leaveRoom(FakeStore store, long bytes) {
        disk.capacity = store.store().stats().logBytes() + bytes;
    }

    /** A frame in the next log file would vouch for the end of this one, which the disk has lost. */
    @ParameterizedTest
    @EnumSource
    void aFailedSyncAtTheEndOfALogFileLeavesTheNextOneEmpty(Durability durability) throws InterruptedException {
        Semaphore inClosure = new Semaphore(0);
        Semaphore mayGoOn = new Semaphore(0);
        FakeStore store = FakeStore.open(disk, durability);
        Table<Long, String> table = store.table();
        table.put(1L, "one");
        store.store().sync();
        FutureTask<?> write = new FutureTask<>(() -> table.invoke(1L, (key, old) -> {
            inClosure.release();
            mayGoOn.acquireUninterruptibly();
            return null;
        }));
        Thread writer = new Thread(write);
        writer.start();
        inClosure.acquire();
        disk.observer = (operation, file) -> {
            if (operation.equals("sync") && file.endsWith("0000000001.log")) {
                mayGoOn.release();
                while (writer.isAlive() && (table.size() > 0 || writer.getState() != Thread.State.WAITING)) {
                    LockSupport.parkNanos(100_000);
                }
                disk.failsNextSync = true;
            }
        };
        assertThatThrownBy(store.store()::checkpoint).hasMessageContaining("no more writes");
        disk.observer = (operation, file) -> {};
        writer.join();
        if (durability == Durability.SYNCED) {
            store.close();
        } else {
            assertThatThrownBy(store::close).hasMessageContaining("may be lost");
        }

        FakeStore.open(disk).close(); // The system still shows what it failed to write.
        assertThat(FakeStore.rowsIn(disk.synced())).isEqualTo(Map.of(1L, "one"));
        if (durability != Durability.BACKGROUND) { // That one had its room, and waited for nothing else.
            assertThatThrownBy(write::get).hasCauseExactlyInstanceOf(StorageException.class);
        }
    }
}
