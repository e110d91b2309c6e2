package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.DiskFullException;
import dev.shardleaf.Durability;
import dev.shardleaf.Loader;
import dev.shardleaf.StorageException;
import dev.shardleaf.Table;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A disk that fills up, and one whose sync fails. */
class FullDiskTest {
    private final FakeDisk disk = new FakeDisk();
    private final Map<Long, String> acknowledged = new TreeMap<>();

    private void fill(Table<Long, String> table) {
        assertThatThrownBy(() -> {
                    for (long key = acknowledged.size(); ; key += 10) {
                        table.putAll(FakeStore.rows(key, key + 10, 300));
                        acknowledged.putAll(FakeStore.rows(key, key + 10, 300));
                    }
                })
                .isInstanceOf(DiskFullException.class)
                .hasMessageContaining("no room");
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
    void droppingATableFreesAFullDisk() {
        disk.capacity = 200_000;
        try (FakeStore store = FakeStore.open(disk)) {
            fill(store.table());
            store.store().dropTable("t");
            store.catalog().doChores();
            assertThat(disk.usedBytes()).isLessThan(1000);
            acknowledged.clear();
            fill(store.table());
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(acknowledged).hasSizeGreaterThan(400);
    }

    /** No room can be set aside for what a closure will return. */
    @ParameterizedTest
    @EnumSource
    void aChangeThatOutgrowsItsRoomHoldsBackAllLaterOnes(Durability durability) {
        disk.capacity = 100_000;
        String large = "x".repeat(200_000);
        try (FakeStore store = FakeStore.open(disk, durability)) {
            Table<Long, String> table = store.table();
            table.put(1L, "one");
            assertThatThrownBy(() -> table.invoke(2L, (key, old) -> large)).isInstanceOf(DiskFullException.class);
            assertThatThrownBy(() -> table.invoke(2L, (key, old) -> large)).isInstanceOf(DiskFullException.class);
            assertThatThrownBy(() -> table.remove(1L)).isInstanceOf(DiskFullException.class);
            assertThatThrownBy(store.store()::sync).isInstanceOf(DiskFullException.class);
            assertThat(FakeStore.rowsIn(disk.afterPowerCut(new SplittableRandom(2))))
                    .isEqualTo(Map.of(1L, "one"));

            disk.capacity = 1 << 20;
            table.put(3L, "three");
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(Map.of(1L, "one", 2L, large, 3L, "three"));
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
}
