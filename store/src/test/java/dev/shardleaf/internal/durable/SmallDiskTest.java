package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.DiskFullException;
import dev.shardleaf.Durability;
import dev.shardleaf.Range;
import dev.shardleaf.Table;
import dev.shardleaf.internal.journal.Journal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A store works for as long as twice its rows fit the disk. Unless a test says so, no background thread helps the writers. */
@Timeout(60)
@Tag("slow")
class SmallDiskTest {
    private static final int CAPACITY = 900_000;
    private static final int VALUE_LENGTH = 488;

    /** They take 40% of the disk. */
    private static final int ROWS = 720;

    enum Way {
        PUT,
        BATCH,
        CLOSURE,
        TRANSACTION,
        REMOVE_AND_PUT,
        RANGE_AND_PUT,
        BULK_LOAD
    }

    private final FakeDisk disk = new FakeDisk();
    private final NavigableMap<Long, String> model = new TreeMap<>();
    private final SplittableRandom random = new SplittableRandom(1);

    SmallDiskTest() {
        disk.capacity = CAPACITY;
    }

    @ParameterizedTest
    @EnumSource
    void overwritesGoOn(Way way) {
        int partitions = List.of(Way.BATCH, Way.TRANSACTION, Way.RANGE_AND_PUT).contains(way) ? 16 : 1;
        for (Durability durability : Durability.values()) {
            try (FakeStore store = FakeStore.open(disk, durability)) {
                store.table(partitions);
                for (int from = 0; from < 2 * ROWS; from += 20) {
                    write(store, way, from % ROWS, 20);
                }
                store.store().verify();
            }
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model);
    }

    /** Each load leaves the earlier files with no row that counts, and each batch is a fifth of the rows. */
    @ParameterizedTest
    @CsvSource({"BULK_LOAD, 720", "BATCH, 144"})
    void largeWritesGoOn(Way way, int rowsAtOnce) {
        try (FakeStore store = FakeStore.open(disk)) {
            store.table(4);
            for (int from = 0; from < 5 * ROWS; from += rowsAtOnce) {
                write(store, way, from % ROWS, rowsAtOnce);
            }
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model);
    }

    @Test
    void aLoadWhoseGarbageCouldNotBeRemovedIsRefusedWhole() {
        try (FakeStore store = FakeStore.open(disk)) {
            write(store, Way.BULK_LOAD, 0, ROWS);
            assertThatThrownBy(() -> write(store, Way.BULK_LOAD, 1, ROWS - 1)).isInstanceOf(DiskFullException.class);
            assertThat(store.rows()).isEqualTo(model);
            write(store, Way.BULK_LOAD, 0, 100);
            store.store().verify();
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model);
    }

    /** The checkpoint is held before its first byte of rows, until the loads have ended or wait for it. */
    @Test
    void loadsLeaveARunningCheckpointItsRoom() {
        try (FakeStore store = FakeStore.open(disk)) {
            write(store, Way.BULK_LOAD, 0, ROWS);
            write(store, Way.PUT, 0, 1);
            FutureTask<Void> loads = new FutureTask<>(
                    () -> IntStream.range(0, 30).forEach(i -> write(store, Way.BULK_LOAD, 20L * i, 20)), null);
            Thread loader = new Thread(loads);
            onceBefore("create", ".rows", () -> {
                loader.start();
                while (loader.isAlive() && !waitsForCheckpoint(loader)) {
                    Thread.onSpinWait();
                }
            });
            store.store().checkpoint();
            assertThat(loads).succeedsWithin(Duration.ofMinutes(1));
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model);
    }

    /** A checkpoint would wait for the large write, and that may be waiting for the listener who makes the small ones. */
    @Test
    void smallWritesBesideALargeOneRunNoCheckpoint() {
        try (FakeStore store = FakeStore.open(disk)) {
            write(store, Way.BULK_LOAD, 0, ROWS);
            write(store, Way.BATCH, 0, 70);
            Journal journal = store.catalog().catalog().find("t").journal();
            journal.reserve(55_000, false);
            long logBytes = store.store().stats().logBytes();
            write(store, Way.PUT, 0, 50);
            assertThat(store.store().stats().logBytes()).isGreaterThan(logBytes + 50 * VALUE_LENGTH);
            journal.unreserve(55_000);
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model);
    }

    @Test
    void aWriteWaitsForTheRoomThatAnotherHas() {
        try (FakeStore store = FakeStore.open(disk)) {
            write(store, Way.BULK_LOAD, 0, ROWS);
            Journal journal = store.catalog().catalog().find("t").journal();
            journal.reserve(100_000, false);
            FutureTask<Void> batch = new FutureTask<>(() -> write(store, Way.BATCH, 0, 200), null);
            Thread writer = new Thread(batch);
            writer.start();
            while (writer.isAlive() && writer.getState() != Thread.State.TIMED_WAITING) {
                Thread.onSpinWait();
            }
            journal.unreserve(100_000);
            assertThat(batch).succeedsWithin(Duration.ofMinutes(1));
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model);
    }

    @Test
    void aCheckpointThatLostItsRoomForAMomentIsTriedAgainAtOnce() {
        try (FakeStore store = FakeStore.open(disk)) {
            write(store, Way.BULK_LOAD, 0, ROWS);
            onceBefore("create", ".rows", () -> {
                disk.capacity = CAPACITY - 200_000;
                onceBefore("delete", ".rows", () -> disk.capacity = CAPACITY);
            });
            IntStream.range(0, ROWS / 10).forEach(i -> write(store, Way.BATCH, 10L * i, 10));
            assertThat(store.store().stats().checkpointFailures()).isEqualTo(1);
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model);
    }

    @Test
    void rowsThatFillHalfTheDiskAreRefusedMoreAndCanBeRemoved() {
        try (FakeStore store = FakeStore.open(disk)) {
            assertThatThrownBy(() -> IntStream.range(0, 999).forEach(i -> write(store, Way.BATCH, 10L * i, 10)))
                    .isInstanceOf(DiskFullException.class)
                    .hasMessageContaining("Remove rows or free some space");
            assertThat(model.size() * 500).isBetween(CAPACITY * 46 / 100, CAPACITY / 2);
            assertThat(store.rows()).isEqualTo(model);

            while (model.size() > ROWS) {
                store.table().remove(model.pollLastEntry().getKey());
            }
            IntStream.range(0, 3 * ROWS / 10).forEach(i -> write(store, Way.BATCH, 10 * i % ROWS, 10));
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model);
    }

    @Test
    void overwritesGoOnOnceAnotherProgramHasGivenTheDiskBack() {
        try (FakeStore store = FakeStore.open(disk)) {
            write(store, Way.BULK_LOAD, 0, ROWS);
            disk.capacity = CAPACITY - 200_000;
            Runnable overwrites =
                    () -> IntStream.range(0, 3 * ROWS / 10).forEach(i -> write(store, Way.BATCH, 10 * i % ROWS, 10));
            assertThatThrownBy(overwrites::run).isInstanceOf(DiskFullException.class);
            disk.capacity = CAPACITY;
            overwrites.run();
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model);
    }

    @Test
    void noWriterIsRefusedBesideOthersAndTheBackground() {
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> table = store.table(4);
            List<CompletableFuture<Void>> writers = IntStream.range(0, 3)
                    .mapToObj(writer -> CompletableFuture.runAsync(
                            () -> IntStream.range(0, 300).forEach(i -> {
                                long from = (writer * 240L + i * 6L) % ROWS;
                                table.putAll(FakeStore.rows(from, from + 3, VALUE_LENGTH));
                                table.invokeAll(List.of(from + 3, from + 4, from + 5), (key, old) -> value());
                            }),
                            work -> new Thread(work).start()))
                    .toList();
            while (!writers.stream().allMatch(CompletableFuture::isDone)) {
                store.catalog().doChores();
            }
            writers.forEach(CompletableFuture::join);
            model.putAll(store.rows());
            store.store().verify();
        }
        assertThat(FakeStore.rowsIn(disk)).isEqualTo(model).hasSize(ROWS);
    }

    private void write(FakeStore store, Way way, long from, int count) {
        Table<Long, String> table = store.table();
        Map<Long, String> rows = new TreeMap<>();
        for (long key = from; key < from + count; key++) {
            rows.put(key, value());
        }
        switch (way) {
            case PUT -> rows.forEach(table::put);
            case BATCH -> table.putAll(rows);
            case CLOSURE -> table.invokeAll(rows.keySet(), (key, old) -> rows.get(key));
            case TRANSACTION -> store.store().transact(transaction -> transaction.putAll(table, rows));
            case REMOVE_AND_PUT -> {
                table.removeAll(rows.keySet());
                table.putAll(rows);
            }
            case RANGE_AND_PUT -> {
                table.removeRange(Range.between(from, from + count));
                table.putAll(rows);
            }
            case BULK_LOAD -> FakeStore.bulkLoad(table, rows);
        }
        model.putAll(rows);
    }

    private void onceBefore(String operation, String suffix, Runnable action) {
        disk.observer = (seen, file) -> {
            if (seen.equals(operation) && file.toString().endsWith(suffix)) {
                disk.observer = (later, other) -> {};
                action.run();
            }
        };
    }

    private static boolean waitsForCheckpoint(Thread thread) {
        return thread.getState() == Thread.State.WAITING
                && Arrays.stream(thread.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("exclusively"));
    }

    private synchronized String value() {
        return String.valueOf(random.nextInt(1000, 10_000)).repeat(VALUE_LENGTH / 4);
    }
}
