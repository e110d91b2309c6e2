package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every version must open these directories, which are never written again. {@code format-1} has every kind of entry
 * and of block, a log of two files, and a torn tail. {@code format-1-options} has what that lacks: deadlines in each
 * place and form, every table property, built-in codec and kind of partitioner, a commit to two tables, and a run that
 * repeats a key.
 */
class StoredDirectoryTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    private record Line(String order, int number) {}

    private record ByLength() implements Partitioner {
        @Override
        public String name() {
            return "by length";
        }

        @Override
        public int partitionOf(byte[] key, int offset, int length, int partitions) {
            return length % partitions;
        }
    }

    @TempDir
    Path directory;

    @Test
    void aDirectoryOfTheFirstFormatOpensAndTakesWrites() throws IOException, URISyntaxException {
        copy("/format-1");
        try (Store store = Store.builder().directory(directory).open()) {
            check(store);
            assertThat(store.table("events", Codecs.LONG, Codecs.STRING).append("later"))
                    .isEqualTo(4);
            store.checkpoint();
        }
        try (Store store = Store.builder().directory(directory).open()) {
            check(store);
        }
    }

    @Test
    void deadlinesAndOptionsOfTheFirstFormatAreKept() throws IOException, URISyntaxException {
        copy("/format-1-options");
        Store.Builder builder = Store.builder().directory(directory).clock(InstantSource.fixed(NOW));
        for (int open = 0; open < 2; open++) {
            try (Store store = builder.open()) {
                checkDeadlines(store);
                checkPartitioners(store);
                checkReceived(store);
                store.verify();
                store.checkpoint();
            }
        }
    }

    private void copy(String resource) throws IOException, URISyntaxException {
        try (Stream<Path> files = Files.list(
                Path.of(StoredDirectoryTest.class.getResource(resource).toURI()))) {
            for (Path file : files.toList()) {
                Files.copy(file, directory.resolve(file.getFileName().toString()));
            }
        }
    }

    /**
     * In each table, key 1 is from a checkpoint, 2 from a bulk load, 3 from the log and 4 from a commit; 5 has expired.
     */
    private static void checkDeadlines(Store store) {
        Table<Integer, byte[]> small = store.table("small", Codecs.INT, Codecs.BYTES);
        assertThat(small.options())
                .isEqualTo(TableOptions.defaults().evictWhenFull(true).timeToLive(Duration.ofDays(1)));
        Table<Integer, String> large = store.table("large", Codecs.INT, Codecs.STRING);
        for (int key = 1; key <= 4; key++) {
            Instant deadline = NOW.plusMillis(key);
            assertThat(small.get(key)).containsExactly(key);
            assertThat(small.getWithDeadline(key).deadline()).isEqualTo(deadline);
            assertThat(large.getWithDeadline(key)).isEqualTo(new Timed<>("v".repeat(300) + key, deadline));
        }
        assertThat(small.get(5)).isNull();
        assertThat(large.get(5)).isNull();
        assertThat(small.getWithDeadline(-1).deadline()).isEqualTo(Table.NEVER);
        assertThat(small.size()).isEqualTo(4 + 30);

        Table<String, UUID> wide = store.table("wide", Codecs.STRING, Codecs.UUID);
        assertThat(wide.getWithDeadline("k".repeat(256))).isEqualTo(new Timed<>(new UUID(-1, 2), NOW.plusSeconds(1)));
        assertThat(wide.get("r".repeat(256))).as("a removal in the wide form").isNull();
    }

    /** One key was written while its partition was received, so its run repeats it. Another partition was dropped. */
    private static void checkReceived(Store store) {
        Table<Integer, String> received = store.table("received", Codecs.INT, Codecs.STRING);
        assertThat(received.asMap()).containsOnlyKeys(0, 3, 4, 5, 8, 9, 11);
        assertThat(received.asMap().values()).containsOnly("supplied", "second").containsOnlyOnce("second");
        assertThat(received.partition(2).state()).isEqualTo(PartitionState.EVICTED);
    }

    /** A lookup finds its row only if the key is encoded and placed as it was then. */
    private static void checkPartitioners(Store store) {
        CompositeCodec<Line, String> lines =
                Codecs.composite(Line::new, Line::order, Codecs.STRING, Line::number, Codecs.INT);
        Map<String, Partitioner> partitioners =
                Map.of("by part", lines.byFirstPart(), "by prefix", Partitioner.byPrefix(2), "own", new ByLength());
        partitioners.forEach((name, partitioner) -> {
            Table<Line, Integer> table = store.table(
                    name,
                    lines,
                    Codecs.INT,
                    TableOptions.defaults().partitions(5).partitioner(partitioner));
            for (int i = 0; i < 8; i++) {
                assertThat(table.get(new Line(i + "\0".repeat(i), -i))).isEqualTo(i);
            }
        });
    }

    private static void check(Store store) {
        assertThat(store.tableNames()).containsExactly("events", "states", "users", "wörds");

        Table<Long, String> users = store.table("users", Codecs.LONG, Codecs.STRING);
        assertThat(users.options())
                .isEqualTo(TableOptions.defaults().partitions(2).fillFactor(0.9).metadata("id,name"));
        assertThat(users.maxKeyBytes()).isEqualTo(2048);
        assertThat(new TreeMap<>(users.asMap()))
                .isEqualTo(Map.of(-1L, "", 1L, "Ada!", 3L, "x".repeat(300), 4L, "loaded", 5L, "last"));

        Table<String, String> words = store.table("wörds", Codecs.STRING, Codecs.STRING);
        assertThat(words.options().index()).isEqualTo(IndexKind.HASH);
        assertThat(words.size()).isEqualTo(42);
        assertThat(words.getAll(List.of("w0", "w39", "a longer key than fourteen", "k".repeat(256))))
                .containsExactly("0", "39", "v", "wide");

        Table<Long, String> states = store.table("states", Codecs.LONG, Codecs.STRING);
        assertThat(IntStream.range(0, 4)
                        .mapToObj(number -> states.partition(number).state()))
                .containsExactly(
                        PartitionState.OWNING, PartitionState.BACKUP, PartitionState.RENTING, PartitionState.EVICTED);
        assertThat(states.partition(1).position()).isEqualTo(1234);
        store.verify();
    }
}
