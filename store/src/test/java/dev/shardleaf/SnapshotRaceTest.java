package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.IndexReader;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.versions.Generation;
import dev.shardleaf.internal.versions.Snapshots;
import dev.shardleaf.internal.versions.Viewpoint;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Snapshots and commits beside what gets in their way: slow writers, a full store, transfers and closes. */
@Timeout(300)
@Tag("slow")
class SnapshotRaceTest {
    private static final boolean LONG = Boolean.getBoolean("shardleaf.long");
    private static final String VALUE = "v".repeat(100);
    private static final String OTHER = "w".repeat(100);

    private final AtomicLong millis = new AtomicLong(1_000_000);
    private final Store store = Store.builder()
            .maxMemory(4 << 20)
            .clock(() -> Instant.ofEpochMilli(millis.get()))
            .open();
    private final Table<Long, String> table = Views.table(store, "t", IndexKind.TREE, 1);
    private final Table<Long, String> other = Views.table(store, "other", IndexKind.TREE, 1);

    @AfterEach
    void verifyAndClose() {
        assertThat(store.stats().oldVersionBytes()).isZero();
        store.verify();
        store.close();
    }

    @Test
    void aScanLeavesOutAMovingPartitionThatSharesItsOldVersions() {
        Table<Long, String> wide = Views.table(store, "wide", IndexKind.TREE, 16);
        wide.putAll(Views.rows(200, VALUE));
        Intake intake = Intake.open(rawOf(wide).partition(0), Mode.REPLACE, new Intake.Scratch());
        Map<Long, String> readable = Views.rowsOf(wide.scan());
        try (Snapshot snapshot = store.snapshot()) {
            wide.putAll(Views.rows(200, OTHER));
            assertEquals(readable, Views.rowsOf(snapshot.scan(wide)));
        } finally {
            intake.close();
        }
    }

    @Test
    void writersWhoPassTheShareTogetherFailOnlyTheOldest() throws Exception {
        Snapshots snapshots = Views.snapshotsOf(store);
        table.putAll(Views.rows(4_000, VALUE));
        other.putAll(Views.rows(500, VALUE));
        try (Snapshot oldest = store.snapshot()) {
            table.putAll(Views.rows(4_000, OTHER));
            snapshots.limitTo((double) snapshots.oldVersionBytes() / (4 << 20));
            try (Snapshot newer = store.snapshot()) {
                List<Thread> writers = Stream.of(table, other)
                        .map(rows -> new Thread(() -> rows.putAll(Views.rows(500, "x"))))
                        .toList();
                synchronized (snapshots) { // Stops each writer once it has decided that a snapshot must fail.
                    for (Thread writer : writers) {
                        writer.start();
                        while (writer.getState() != Thread.State.BLOCKED) {
                            Thread.sleep(1);
                        }
                    }
                }
                for (Thread writer : writers) {
                    writer.join();
                }
                assertThatThrownBy(() -> oldest.get(table, 1L)).isInstanceOf(SnapshotTooOldException.class);
                assertThat(newer.get(table, 1L)).isEqualTo(OTHER);
            }
        }
    }

    @Test
    void writersPassManyOpenersWhoWaitForASlowOne() throws Exception {
        var inside = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        Race race = new Race()
                .workers(
                        1,
                        slow -> table.invoke(1L, (key, old) -> {
                            inside.complete(null);
                            release.join();
                            return VALUE;
                        }));
        inside.join();
        race.workers(8, opener -> store.transact(transaction -> assertEquals(VALUE, transaction.get(table, 1L))));
        try {
            long start = System.nanoTime();
            for (long key = 0; key < 60; key++) {
                Thread.sleep(1);
                other.put(key, VALUE);
                // If each write waited for every opener's ever longer try, 60 would take minutes.
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(20));
            }
        } finally {
            release.complete(null);
            race.finish();
        }
    }

    /** A commit can wait for a listener that is far behind, so the listener's reads must not wait for the commit. */
    @Test
    void readersDoNotWaitForACommitThatIsCertain() {
        List<@Nullable String> read = new ArrayList<>();
        try (Snapshot before = store.snapshot()) {
            rawOf(table).partition(0).watch(new ChangeHook() {
                @Override
                public void changed(RowList old, RowList row, Change.Cause cause) {
                    read.addAll(CompletableFuture.supplyAsync(
                                    () -> Arrays.asList(table.get(1L), before.get(table, 1L)),
                                    task -> new Thread(task).start())
                            .orTimeout(10, TimeUnit.SECONDS)
                            .join());
                }

                @Override
                public void cleared() {}

                @Override
                public void lost(Throwable cause) {}
            });
            store.transact(transaction -> transaction.putAll(table, Views.rows(2, VALUE)));
        }
        assertThat(read).containsExactly(VALUE, null, VALUE, null);
    }

    /** A scan does this after a commit has taken its keys back. */
    @Test
    void readingAScansRowsAgainLeavesTheLargeOnesOffTheHeap() {
        table.putAll(Views.rows(20, "x".repeat(50_000)));
        Viewpoint viewpoint = Views.snapshotsOf(store).open("snapshot");
        Generation rows =
                Objects.requireNonNull(rawOf(table).partition(0).timeline().at(viewpoint).generation);
        var reader = new IndexReader();
        var buffer = new RowBuffer();
        reader.scan(
                rows.index(), rows.rows(), rows.index().cursor(), IndexReader.Wanted.SMALL_ROWS, buffer, 100, 4_096);
        table.remove(7L);
        reader.reread(rows.index(), rows.rows(), buffer, 0);
        viewpoint.close();
        assertThat(buffer.size()).isEqualTo(19);
        assertThat(buffer.bytes()).isLessThan(4_096);
    }

    /** Whatever makes room, a snapshot either shows the same rows each time or fails, and commits stay whole. */
    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void snapshotsHoldStillWhileRowsExpireAndAreEvicted(IndexKind index) throws Exception {
        TableOptions options = TableOptions.defaults().index(index).partitions(11);
        Table<Long, String> cache = store.table("cache", Codecs.LONG, Codecs.STRING, options.evictWhenFull(true));
        Table<Long, String> pairs = store.table("pairs", Codecs.LONG, Codecs.STRING, options);
        table.putAll(Views.rows(1_400, "t".repeat(1_800))); // Leaves the cache a quarter of the store.
        cache.putAll(Views.rows(700, "c".repeat(1_800)));
        var compared = new AtomicInteger();
        Runnable reader = () -> unlessTooOld(() -> {
            try (Snapshot snapshot = store.snapshot()) {
                Map<Long, String> first = Views.rowsOf(snapshot.scan(cache));
                Map<Long, String> paired = Views.rowsOf(snapshot.scan(pairs));
                paired.forEach((key, value) -> assertEquals(value, paired.get(~key)));
                List<Long> keys = LongStream.range(0, 1_000).boxed().toList();
                assertEquals(keys.stream().map(first::get).toList(), snapshot.getAll(cache, keys));
                assertEquals(first, Views.rowsOf(snapshot.scan(cache)));
                compared.incrementAndGet();
            }
        });
        new Race()
                .workers(2, seed -> {
                    var random = new SplittableRandom(seed);
                    for (int step = 0; step < (LONG ? 30_000 : 80) || compared.get() == 0; step++) {
                        churn(cache, pairs, random);
                        LockSupport.parkNanos(100_000);
                    }
                })
                .meanwhile(reader)
                .meanwhile(reader)
                .finish();
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aCloseDuringReadsOnlyEndsThem(IndexKind index) throws Exception {
        Map<Long, String> before = Views.rows(300, "a".repeat(300));
        List<Long> keys = List.copyOf(before.keySet());
        for (int round = 0; round < (LONG ? 1_000 : 8); round++) {
            Store doomed = Store.builder().maxMemory(4 << 20).pageSize(1024).open();
            Table<Long, String> rows = Views.table(doomed, "t", index, 3);
            rows.putAll(before);
            Snapshot snapshot = doomed.snapshot();
            rows.putAll(Views.rows(200, "b" + "a".repeat(290)));
            if (round % 4 >= 2) {
                rows.clear();
            }
            var reading = new CountDownLatch(2);
            Race race = new Race()
                    .workers(
                            2,
                            reader -> assertThatThrownBy(() -> {
                                        while (true) {
                                            reading.countDown();
                                            assertEquals(List.copyOf(before.values()), snapshot.getAll(rows, keys));
                                            assertEquals(before, Views.rowsOf(snapshot.scan(rows)));
                                        }
                                    })
                                    .isInstanceOf(IllegalStateException.class)
                                    .hasMessageContaining("Open a new one"));
            reading.await();
            if (round % 2 == 0) {
                snapshot.close();
                rows.putAll(Views.rows(300, OTHER));
                rows.clear();
                doomed.compact();
                assertThat(doomed.stats().usedBytes()).isZero();
            }
            doomed.close();
            race.finish();
            snapshot.close();
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "shardleaf.long", matches = "true")
    void aWritePastTheLimitIsRefusedAndTheTransactionGoesOn(@TempDir Path directory) {
        Store.Builder builder = Store.builder().maxMemory(512 << 20).directory(directory);
        try (Store large = builder.open();
                Transaction transaction = large.begin()) {
            List<Table<Long, byte[]>> tables = Stream.of("a", "b", "c", "d")
                    .map(name -> large.table(name, Codecs.LONG, Codecs.BYTES))
                    .toList();
            byte[] value = new byte[16 << 20];
            for (int key = 0; key < 15; key++) {
                transaction.put(tables.get(key % 4), (long) key, value);
            }
            assertThatThrownBy(() -> transaction.put(tables.get(3), 15L, value))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("268,435,456");
            transaction.put(tables.get(3), 16L, new byte[1]);
            transaction.commit();
            large.verify();
        }
        try (Store large = builder.open()) {
            assertThat(large.tableNames().stream()
                            .mapToLong(name ->
                                    large.table(name, Codecs.LONG, Codecs.BYTES).size())
                            .sum())
                    .isEqualTo(16);
        }
    }

    private void churn(Table<Long, String> cache, Table<Long, String> pairs, SplittableRandom random) {
        long key = random.nextInt(random.nextBoolean() ? 1_000 : 50_000);
        String value = Views.nextValue(random, cache.get(key));
        int choice = random.nextInt(100);
        millis.incrementAndGet();
        if (choice < 40) {
            cache.put(key, value.repeat(choice < 4 ? 12 : 1));
        } else if (choice < 60) {
            cache.put(key, value, Duration.ofMillis(1 + random.nextInt(50)));
        } else if (choice < 70) {
            cache.removeAll(List.of(key, key + 1));
        } else if (choice < 96) {
            unlessTooOld(() -> store.transact(transaction -> {
                transaction.put(cache, key, value);
                if (choice < 80) {
                    transaction.removeAll(pairs, List.of(key % 50, ~(key % 50)));
                } else {
                    transaction.putAll(pairs, Map.of(key % 50, value, ~(key % 50), value));
                }
            }));
        } else if (choice < 99) {
            store.removeExpired();
        } else {
            store.compact();
        }
    }

    private static void unlessTooOld(Runnable work) {
        try {
            work.run();
        } catch (SnapshotTooOldException e) {
            assertThat(e).hasMessageContaining("Close snapshots sooner");
        }
    }

    private RawTable rawOf(Table<?, ?> typed) {
        return Objects.requireNonNull(LocalStore.catalogOf(store).find(typed.name()));
    }
}
