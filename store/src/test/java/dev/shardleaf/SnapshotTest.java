package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SnapshotTest {
    private static final String VALUE = "v".repeat(100);
    private static final String OTHER = "w".repeat(100);

    private final AtomicLong millis = new AtomicLong(1_000_000);
    private final Store store = Store.builder()
            .maxMemory(64 << 20)
            .clock(() -> Instant.ofEpochMilli(millis.get()))
            .open();
    private final Table<Long, String> table = Views.table(store, "t", IndexKind.TREE, 4);

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void openingCopiesNothing() {
        table.putAll(Views.rows(5_000, VALUE));
        long used = store.stats().usedBytes();
        try (Snapshot snapshot = store.snapshot()) {
            assertThat(Views.rowsOf(snapshot.scan(table))).hasSize(5_000);
            assertThat(store.stats().usedBytes()).isEqualTo(used);
        }
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aSmallChangeToALargeValueKeepsOnlyTheDifference(IndexKind index) {
        var random = new SplittableRandom(1);
        Table<Long, String> large = Views.table(store, "large", index, 256);
        String value = Views.randomText(random, 1024);
        large.putAll(Views.rows(4_000, value));
        try (Snapshot snapshot = store.snapshot()) {
            large.invokeAll(Views.rows(4_000, "").keySet(), (key, old) -> {
                int at = random.nextInt(1008);
                return old.substring(0, at) + "#".repeat(key % 2 == 0 ? 16 : 19) + old.substring(at + 16);
            });
            assertEquals(Views.rows(4_000, value), Views.rowsOf(snapshot.scan(large)));
            assertThat(oldBytes()).isBetween(4_000 * 16L, 4_000 * 1024 * 15L / 100);
        }
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void eachOpenSnapshotKeepsOneVersionOfAKey(IndexKind index) {
        Table<Long, String> rows = Views.table(store, "rows", index, 1);
        rows.putAll(Views.rows(3_000, VALUE));
        Snapshot oldest = store.snapshot();
        rows.putAll(Views.rows(3_000, OTHER));
        oldest.scan(rows).next(); // That stores the versions which are still queued.
        long one = oldBytes();
        rows.putAll(Views.rows(3_000, "x".repeat(100)));
        assertThat(oldBytes()).isEqualTo(one);

        Snapshot middle = store.snapshot();
        rows.putAll(Views.rows(3_000, "y".repeat(100)));
        Snapshot newest = store.snapshot();
        rows.removeAll(Views.rows(3_000, "").keySet());
        assertThat(oldBytes()).isGreaterThan(5 * one / 2);
        middle.close();
        assertThat(oldBytes()).isLessThan(5 * one / 2);
        assertEquals(Views.rows(3_000, VALUE), Views.rowsOf(oldest.scan(rows)));
        oldest.close();
        assertThat(oldBytes()).isLessThan(3 * one / 2);
        assertEquals(Views.rows(3_000, "y".repeat(100)), Views.rowsOf(newest.scan(rows)));
        newest.close();
        assertThat(store.stats().usedBytes()).isZero();
    }

    @Test
    void aDroppedTableLivesOnOnlyInOlderSnapshots() {
        table.putAll(Views.rows(1_000, VALUE));
        try (Snapshot before = store.snapshot()) {
            table.put(1L, OTHER);
            store.dropTable("t");
            Table<Long, String> again = Views.table(store, "t", IndexKind.TREE, 4);
            again.put(1L, "new");
            store.compact();
            store.verify();
            assertEquals(Views.rows(1_000, VALUE), Views.rowsOf(before.scan(table)));
            assertThat(before.get(again, 1L)).isNull();
            try (Snapshot after = store.snapshot()) {
                assertThatThrownBy(() -> after.get(table, 1L)).hasMessageContaining("was dropped");
            }
        }
        assertThat(oldBytes()).isZero();
    }

    @Test
    void aPartitionThatWasNotHereStaysUnreadable() {
        table.putAll(Views.rows(100, VALUE));
        Partition<Long, String> partition = table.partition(table.partitionOf(1L));
        partition.drop();
        try (Snapshot snapshot = store.snapshot()) {
            Map<Long, String> rest = Views.rowsOf(table.scan());
            partition.own();
            table.put(1L, OTHER);
            assertThatThrownBy(() -> snapshot.get(table, 1L))
                    .isInstanceOf(PartitionStateException.class)
                    .hasMessageContaining("was EVICTED");
            assertEquals(rest, Views.rowsOf(snapshot.scan(table)));
        }
    }

    @Test
    void rowsDoNotExpireInASnapshot() {
        table.put(1L, VALUE, Duration.ofSeconds(1));
        table.put(2L, VALUE, Duration.ofSeconds(10));
        millis.addAndGet(5_000);
        try (Snapshot snapshot = store.snapshot()) {
            millis.addAndGet(60_000);
            table.remove(2L);
            assertThat(snapshot.getAll(table, List.of(1L, 2L))).containsExactly(null, VALUE);
            try (Cursor<Long, String> cursor = snapshot.scan(table)) {
                assertThat(cursor.next()).isTrue();
                assertThat(cursor.deadline()).isEqualTo(Instant.ofEpochMilli(1_010_000));
                assertThat(cursor.next()).isFalse();
            }
        }
    }

    @Test
    void pastTheShareTheOldestFailsAndWritersGoOn() {
        try (Store small =
                Store.builder().maxMemory(4 << 20).oldVersionShare(0.1).open()) {
            Table<Long, String> rows = Views.table(small, "t", IndexKind.TREE, 1);
            rows.putAll(Views.rows(2_000, VALUE));
            try (Snapshot oldest = small.snapshot()) {
                Cursor<Long, String> cursor = oldest.scan(rows);
                rows.putAll(Views.rows(2_000, OTHER));
                assertThat(oldest.get(rows, 1L)).isEqualTo(VALUE);
                try (Snapshot newer = small.snapshot()) {
                    rows.putAll(Views.rows(2_000, VALUE));
                    assertThatThrownBy(() -> oldest.get(rows, 1L))
                            .isInstanceOf(SnapshotTooOldException.class)
                            .hasMessageContainingAll("417,792 bytes", "oldVersionShare");
                    assertThatThrownBy(cursor::next).isInstanceOf(SnapshotTooOldException.class);
                    assertEquals(Views.rows(2_000, OTHER), Views.rowsOf(newer.scan(rows)));
                    assertThat(small.stats().snapshotFailures()).isEqualTo(1);
                    small.verify();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aFullStoreStillRemoves(IndexKind index) {
        try (Store small =
                Store.builder().maxMemory(256 << 10).oldVersionShare(1).open()) {
            Table<Long, String> rows = Views.table(small, "t", index, 1);
            assertThatThrownBy(() -> Views.rows(5_000, VALUE).forEach(rows::put))
                    .isInstanceOf(StoreFullException.class);
            try (Snapshot snapshot = small.snapshot()) {
                Views.rows(5_000, "").keySet().forEach(rows::remove);
                assertThat(rows.size()).isZero();
                assertThatThrownBy(() -> snapshot.get(rows, 1L))
                        .isInstanceOf(SnapshotTooOldException.class)
                        .hasMessageContaining("full");
                small.verify();
            }
        }
    }

    @Test
    void theLargestRowIsKept() {
        try (Store large = Store.builder().maxMemory(256 << 20).open()) {
            Table<byte[], byte[]> rows = large.table("t", Codecs.BYTES, Codecs.BYTES);
            byte[] key = new byte[rows.maxKeyBytes()];
            byte[] value = new byte[16 << 20];
            value[77] = 1;
            rows.put(key, value);
            try (Snapshot snapshot = large.snapshot()) {
                rows.put(key, new byte[16 << 20]);
                assertThat(Views.snapshotsOf(large).oldVersionBytes()).isLessThan(16 << 10);
                rows.remove(key);
                assertThat(Arrays.equals(snapshot.get(rows, key), value)).isTrue();
                large.verify();
            }
        }
    }

    @Test
    void aClosureMayReadOneButNotOpenOrCloseIt() {
        table.putAll(Views.rows(100, VALUE));
        try (Snapshot snapshot = store.snapshot()) {
            table.invokeAll(Views.rows(100, "").keySet(), (key, old) -> {
                assertEquals(Views.rows(100, VALUE), Views.rowsOf(snapshot.scan(table)));
                return snapshot.get(table, 0L) + key;
            });
            assertThat(table.get(99L)).isEqualTo(VALUE + 99);
            for (Runnable refused : List.<Runnable>of(store::snapshot, snapshot::close)) {
                assertThatThrownBy(() -> table.invoke(1L, (key, old) -> {
                            refused.run();
                            return old;
                        }))
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("closure");
            }
        }
    }

    @Test
    void otherWritersPassAnOpenerWhoWaitsForASlowOne() throws Exception {
        Table<Long, String> other = Views.table(store, "other", IndexKind.TREE, 1);
        var inside = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        var slow = CompletableFuture.runAsync(
                () -> table.invoke(1L, (key, old) -> {
                    inside.complete(null);
                    release.join();
                    return VALUE;
                }),
                task -> new Thread(task).start());
        inside.join();
        var opener = CompletableFuture.supplyAsync(store::snapshot, task -> new Thread(task).start());
        for (long key = 0; key < 20; key++) {
            Thread.sleep(2);
            other.put(key, VALUE);
        }
        release.complete(null);
        slow.join();
        try (Snapshot snapshot = opener.join()) {
            assertThat(snapshot.get(table, 1L)).isEqualTo(VALUE);
        }
    }

    @Test
    void oneThatWasNeverClosedIsFoundAndFreed() throws Exception {
        table.putAll(Views.rows(500, VALUE));
        Cursor<Long, String> cursor = store.snapshot().scan(table);
        table.putAll(Views.rows(500, OTHER));
        System.gc();
        assertEquals(Views.rows(500, VALUE), Views.rowsOf(cursor));
        assertThat(oldBytes()).isPositive();
        cursor = null;
        for (int tries = 0; oldBytes() > 0 && tries < 200; tries++) {
            System.gc();
            Thread.sleep(10);
        }
        assertThat(oldBytes()).isZero();
        assertThat(Views.snapshotsOf(store).openCount()).isZero();
    }

    @Test
    void misuseIsRefused() {
        Snapshot snapshot = store.snapshot();
        Cursor<Long, String> cursor = snapshot.scan(table);
        Store other = Store.builder().maxMemory(1 << 20).open();
        Table<Long, String> foreign = Views.table(other, "t", IndexKind.HASH, 1);
        Snapshot outlasting = other.snapshot();
        assertThatThrownBy(() -> snapshot.get(foreign, 1L)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> snapshot.scan(table, 2L, 1L)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> outlasting.scan(foreign, 1L, 2L)).isInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> Store.builder().oldVersionShare(0)).isInstanceOf(IllegalArgumentException.class);
        foreign.put(1L, VALUE);
        other.close();
        assertThatThrownBy(() -> outlasting.get(foreign, 1L)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(other::snapshot).isInstanceOf(IllegalStateException.class);
        outlasting.close();
        snapshot.close();
        snapshot.close();
        assertThatThrownBy(() -> snapshot.get(table, 1L)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(cursor::next).isInstanceOf(IllegalStateException.class);
    }

    /** A batch is one write, so each snapshot sees one round of each writer, however the rows are being moved and patched. */
    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void racingSnapshotsSeeWholeBatches(IndexKind index) throws Exception {
        Table<Long, String> rows = Views.table(store, "rows", index, 3);
        int rounds = Boolean.getBoolean("shardleaf.long") ? 20_000 : 150;
        Runnable reader = () -> {
            try (Snapshot snapshot = store.snapshot()) {
                Map<Long, String> seen = Views.rowsOf(snapshot.scan(rows));
                for (int writer = 0; writer < 2; writer++) {
                    String first = snapshot.get(rows, (long) writer);
                    int round = first == null ? -1 : Integer.parseInt(first.replaceAll("[a-z]", ""));
                    List<Long> keys = keysOf(writer);
                    List<@Nullable String> expected =
                            keys.stream().map(key -> valueOf(key, round)).toList();
                    assertEquals(expected, snapshot.getAll(rows, keys));
                    assertEquals(expected, keys.stream().map(seen::get).toList());
                }
            }
        };
        new Race()
                .workers(2, writer -> {
                    Batch<Long, String> batch = rows.newBatch();
                    for (int round = 0; round < rounds; round++) {
                        batch.clear();
                        for (long key : keysOf(writer)) {
                            String value = valueOf(key, round);
                            batch = value == null ? batch.remove(key) : batch.put(key, value);
                        }
                        rows.write(batch);
                    }
                })
                .meanwhile(reader)
                .meanwhile(reader)
                .meanwhile(store::compact)
                .finish();
    }

    private static List<Long> keysOf(int writer) {
        return LongStream.range(0, 100).mapToObj(i -> 2 * i + writer).toList();
    }

    private static @Nullable String valueOf(long key, int round) {
        boolean absent = round < 0 || (key > 1 && (key + round) % 11 == 0);
        return absent ? null : "a".repeat(100 + round % 3) + round + "b".repeat((int) key * 3);
    }

    private long oldBytes() {
        return Views.snapshotsOf(store).oldVersionBytes();
    }
}
