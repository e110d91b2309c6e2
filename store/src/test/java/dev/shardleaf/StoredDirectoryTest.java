package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every version must open {@code format-1}, which is never written again. It has every kind of entry and of block, a log
 * of two files, and a torn tail.
 */
class StoredDirectoryTest {
    @TempDir
    Path directory;

    @Test
    void aDirectoryOfTheFirstFormatOpensAndTakesWrites() throws IOException, URISyntaxException {
        try (Stream<Path> files = Files.list(
                Path.of(StoredDirectoryTest.class.getResource("/format-1").toURI()))) {
            for (Path file : files.toList()) {
                Files.copy(file, directory.resolve(file.getFileName().toString()));
            }
        }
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
