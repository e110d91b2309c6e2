package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stores in real directories, through the public API. */
@Timeout(120)
class DirectoryTest {
    private static final Codec<byte[]> ANY_BYTES = Codec.of(bytes -> bytes, bytes -> bytes);

    private static final Partitioner BY_LAST_BYTE = new ByLastByte("last-byte");

    private record ByLastByte(String name) implements Partitioner {
        @Override
        public int partitionOf(byte[] key, int offset, int length, int partitions) {
            return (key[offset + length - 1] & 0xFF) % partitions;
        }
    }

    @TempDir
    Path parent;

    private Store.Builder builder() {
        return Store.builder().directory(parent.resolve("a/store"));
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void tablesThatShareAKeyEachGetItBackFromTheLog(IndexKind index) {
        TableOptions options = TableOptions.defaults().index(index).partitions(1);
        int tables = Runtime.getRuntime().availableProcessors() + 1; // So that one thread replays two.
        try (Store store = builder().open()) {
            for (int number = 0; number < tables; number++) {
                store.table("t" + number, Codecs.LONG, Codecs.INT, options).put(1L, number);
            }
        }
        try (Store store = builder().open()) {
            for (int number = 0; number < tables; number++) {
                Table<Long, Integer> table = store.table("t" + number, Codecs.LONG, Codecs.INT);
                assertThat(table.get(1L)).isEqualTo(number);
            }
            store.verify();
        }
    }

    private static Table<Long, String> table(Store store) {
        return store.table("t", Codecs.LONG, Codecs.STRING);
    }

    private Map<Path, String> everyByte() throws IOException {
        Map<Path, String> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(parent)) {
            for (Path path : paths.toList()) {
                files.put(path, Files.isRegularFile(path) ? Arrays.toString(Files.readAllBytes(path)) : "");
            }
        }
        return files;
    }

    @Test
    void tablesComeBackWithTheirOptionsAndPageSize() {
        TableOptions options = TableOptions.defaults()
                .index(IndexKind.HASH)
                .partitions(7)
                .fillFactor(0.8)
                .metadata("columns: ü");
        String longKey = "k".repeat(4000);
        String largest = "x".repeat(16 << 20);
        try (Store store = builder().pageSize(16 << 10).open()) {
            store.table("näme/..", Codecs.STRING, Codecs.STRING, options).putAll(Map.of(longKey, "", "", largest));
            store.table(
                    "absent", Codecs.LONG, Codecs.LONG, TableOptions.defaults().startOwning(false));
            table(store).put(1L, "dropped");
            store.dropTable("t");
            table(store).put(2L, "anew");
            assertThatThrownBy(() -> store.table("half \uD800", Codecs.LONG, Codecs.LONG))
                    .isInstanceOf(IllegalArgumentException.class);
        }
        try (Store store = builder().open()) {
            assertThat(store.tableNames()).containsExactly("absent", "näme/..", "t");
            Table<String, String> table = store.table("näme/..", Codecs.STRING, Codecs.STRING);
            assertThat(table.options()).isEqualTo(options);
            assertThat(table.getAll(List.of(longKey, "")).equals(List.of("", largest)))
                    .isTrue();
            assertThat(table(store).asMap()).isEqualTo(Map.of(2L, "anew"));
            assertThat(store.table("absent", Codecs.LONG, Codecs.LONG)
                            .partition(0)
                            .state())
                    .isEqualTo(PartitionState.EVICTED);
            assertThatThrownBy(() -> store.table("t", Codecs.INT, Codecs.STRING))
                    .hasMessageContaining("LONG");
            store.verify();
        }
        assertThatThrownBy(builder().pageSize(4096)::open)
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("pageSize");
    }

    /** The next open would look for the rows where the built-in one puts them. */
    @Test
    void aUsersPartitionerCannotHaveTheNameOfABuiltInOne() {
        for (String name : List.of("hash", "hash-of-first-part", "hash-of-first-8-bytes")) {
            assertThatThrownBy(() -> TableOptions.defaults().partitioner(new ByLastByte(name)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll(name, "built-in", "another");
        }
        Partitioner similar = new ByLastByte("hash-of-last-byte");
        assertThat(TableOptions.defaults().partitioner(similar).partitioner()).isSameAs(similar);
    }

    @Test
    void aTableIsReadableBeforeItsPartitionerIsSupplied() {
        TableOptions options = TableOptions.defaults().partitions(5).partitioner(BY_LAST_BYTE);
        Map<Long, String> rows = Map.of(1L, "one", 2L, "x".repeat(10_000), 8L, "eight");
        try (Store store = builder().open()) {
            store.table("t", Codecs.LONG, Codecs.STRING, options).putAll(rows);
        }
        try (Store store = builder().open()) {
            Table<Long, String> table = table(store);
            assertThat(new TreeMap<>(table.asMap())).isEqualTo(rows);
            assertThat(table.getAll(List.of(8L, 3L))).containsExactly("eight", null);
            assertThat(store.table("t", ANY_BYTES, ANY_BYTES).stream()).hasSize(3);
            assertThatThrownBy(() -> table.put(3L, "three"))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("last-byte");
            store.checkpoint();
            store.verify();

            store.table("t", Codecs.LONG, Codecs.STRING, options).put(3L, "three");
            assertThat(table.partition(3).size()).isEqualTo(2);
            store.verify();
        }
    }

    @Test
    void aDirectoryInUseIsRefusedByAnyPath() throws IOException {
        try (Store store = builder().open()) {
            Path link = Files.createSymbolicLink(parent.resolve("link"), parent.resolve("a/store"));
            assertThatThrownBy(builder()::open).isInstanceOf(DirectoryInUseException.class);
            assertThatThrownBy(builder().directory(link).readOnly(true)::open)
                    .isInstanceOf(DirectoryInUseException.class);
            assertThatThrownBy(() -> Store.salvage(link, parent.resolve("copy")))
                    .isInstanceOf(DirectoryInUseException.class);
            table(store).put(1L, "unharmed");
        }
        builder().open().close();
    }

    @Test
    void aSettingThatNeedsADirectoryIsRefusedWithoutOne() {
        Map<String, Store.Builder> builders = Map.of(
                "durability", Store.builder().durability(Durability.SYNCED),
                "syncInterval", Store.builder().syncInterval(Duration.ofMillis(100)),
                "checkpointAfter", Store.builder().checkpointAfter(64 << 20),
                "read-only", Store.builder().readOnly(true));
        builders.forEach((setting, builder) -> assertThatThrownBy(builder::open)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll(setting, "Give it a directory"));
        Store.builder().readOnly(false).open().close();
    }

    @Test
    void readOnlyStoresAndFailedOpensChangeNothing() throws IOException {
        assertThatThrownBy(builder().readOnly(true)::open)
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("no Shardleaf store");
        assertThat(parent).isEmptyDirectory();
        Path manifest = parent.resolve("a/store/shardleaf.manifest");
        byte[] whileOpen;
        try (Store store = builder().open()) {
            table(store).putAll(Map.of(1L, "one", 5L, "x".repeat(20_000)));
            whileOpen = Files.readAllBytes(manifest);
        }
        Files.write(manifest, whileOpen); // With the torn tail, this is what a crash leaves.
        Path log = parent.resolve("a/store/0000000001.log");
        Files.write(log, new byte[] {1, 2, 3}, java.nio.file.StandardOpenOption.APPEND);
        Files.delete(parent.resolve("a/store/shardleaf.lock"));
        Map<Path, String> before = everyByte();
        try (Store store = builder().readOnly(true).open();
                Store second = builder().readOnly(true).open()) {
            Table<Long, String> table = table(store);
            List<Runnable> writes = List.of(
                    () -> table.put(2L, "two"),
                    () -> table.append("two"),
                    () -> table.removeRange(Range.all()),
                    () -> table.bulkLoad(BulkLoad.OnDuplicate.FAIL),
                    table::clear,
                    table.partition(0)::drop,
                    () -> store.dropTable("t"),
                    () -> store.table("new", Codecs.LONG, Codecs.LONG),
                    store::checkpoint);
            writes.forEach(write -> assertThatThrownBy(write::run)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("read-only"));
            assertThat(table.get(1L)).isEqualTo(table(second).get(1L)).isEqualTo("one");
            store.verify();
        }
        assertThatThrownBy(builder().maxMemory(16 << 10)::open).isInstanceOf(StoreFullException.class);
        assertThat(everyByte()).isEqualTo(before);
    }

    @Test
    void otherFilesAreLeftAloneAndBadPathsAreNamed() throws IOException {
        Path notes = Files.writeString(parent.resolve("notes.log"), "mine");
        Path other =
                Files.createFile(Files.createDirectory(parent.resolve("other")).resolve("file"));
        try (Store store = builder().directory(parent).open()) {
            table(store).put(1L, "one");
            store.checkpoint();
            assertThatThrownBy(() -> store.backup(other.getParent()))
                    .isInstanceOf(StorageException.class)
                    .hasMessageContaining("not empty");
            assertThatThrownBy(() -> store.backup(parent)).isInstanceOf(DirectoryInUseException.class);
            store.verify();
        }
        assertThat(notes).hasContent("mine");
        assertThatThrownBy(builder().directory(notes)::open)
                .isExactlyInstanceOf(StorageException.class)
                .hasMessageContaining("notes.log");
    }

    @Test
    void anInterruptHarmsNothingAndIsKept() {
        Thread.currentThread().interrupt();
        try (Store store = builder().open()) {
            table(store).put(1L, "one");
            store.checkpoint();
            table(store).put(2L, "two");
            store.backup(parent.resolve("backup"));
        }
        try (Store store = builder().open()) {
            assertThat(table(store).size()).isEqualTo(2);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aBackgroundWriteReachesTheFileByItself() throws IOException {
        try (Store store = builder()
                .durability(Durability.BACKGROUND)
                .syncInterval(Duration.ofMillis(5))
                .open()) {
            table(store).put(1L, "needle");
            while (!Files.readString(parent.resolve("a/store/0000000001.log"), StandardCharsets.ISO_8859_1)
                    .contains("needle")) {
                assertThat(Thread.currentThread().isInterrupted()).isFalse();
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    /** Each writer sets all of its keys to one number, in one batch. */
    @ParameterizedTest
    @EnumSource
    void checkpointsAndBackupsRunBesideWriters(IndexKind index) throws Exception {
        int rounds = Boolean.getBoolean("shardleaf.long") ? 5_000 : 120;
        AtomicLong[] acknowledged = {new AtomicLong(), new AtomicLong()};
        AtomicLong backups = new AtomicLong();
        try (Store store = builder()
                .durability(Durability.WRITTEN)
                .checkpointAfter(1 << 10)
                .open()) {
            Table<Long, String> table = store.table(
                    "t",
                    Codecs.LONG,
                    Codecs.STRING,
                    TableOptions.defaults().index(index).partitions(2));
            new Race()
                    .workers(2, writer -> {
                        for (int round = 1; round <= rounds; round++) {
                            table.putAll(stamped(writer, round));
                            acknowledged[writer].set(round);
                        }
                    })
                    .meanwhile(store::compact)
                    .meanwhile(() -> {
                        long[] before = {acknowledged[0].get(), acknowledged[1].get()};
                        Path target = parent.resolve("backup-" + backups.incrementAndGet());
                        store.backup(target);
                        checkWholeShares(Store.builder().directory(target), before);
                    })
                    .finish();
            store.verify();
        }
        assertThat(parent.resolve("a/store/0000000001.log")).doesNotExist();
        checkWholeShares(builder(), new long[] {rounds, rounds});
    }

    private static Map<Long, String> stamped(int writer, int round) {
        Map<Long, String> rows = new TreeMap<>();
        for (long key = writer; key < 600; key += 2) {
            rows.put(key, round + " " + "x".repeat(400 + round % 7 * 50));
        }
        return rows;
    }

    private static void checkWholeShares(Store.Builder builder, long[] leastRounds) {
        try (Store store = builder.open()) {
            Table<Long, String> table = table(store);
            Map<List<Long>, Long> roundOfShare = new HashMap<>();
            for (long key = 0; key < 600; key++) {
                String value = table.get(key);
                long round = value == null ? 0 : Long.parseLong(value.substring(0, value.indexOf(' ')));
                assertThat(round).isGreaterThanOrEqualTo(leastRounds[(int) key % 2]);
                assertThat(roundOfShare.computeIfAbsent(
                                List.of(key % 2, (long) table.partitionOf(key)), share -> round))
                        .isEqualTo(round);
            }
            store.verify();
        }
    }

    @Test
    void closingUnderWritersKeepsWhatItAcknowledgedAndEndsItsThreads() throws Exception {
        Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
        Store store = builder().checkpointAfter(1 << 10).open();
        Table<Long, String> table = table(store);
        new Race()
                .workers(
                        4,
                        writer -> assertThatThrownBy(() -> {
                                    for (long key = writer; ; key += 4) {
                                        table.put(key, "v");
                                        if (acknowledged.add(key) && acknowledged.size() > 300) {
                                            store.close();
                                        }
                                    }
                                })
                                .isInstanceOf(IllegalStateException.class))
                .finish();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().matches("shardleaf-(sync|checkpoint)"));
        assertThatThrownBy(store::checkpoint).isInstanceOf(IllegalStateException.class);
        try (Store reopened = builder().open()) {
            assertThat(new TreeSet<>(table(reopened).asMap().keySet())).isEqualTo(acknowledged);
        }
    }
}
