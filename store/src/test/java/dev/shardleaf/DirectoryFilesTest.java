package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What other users and programs can do to a store's files. */
@Timeout(60)
@DisabledOnOs(OS.WINDOWS)
@Tag("slow")
class DirectoryFilesTest {
    @TempDir
    Path parent;

    @Test
    void onlyTheOwnerCanReadWhatAStoreCreates() throws IOException {
        try (Store store = open(Durability.SYNCED)) {
            store.backup(parent.resolve("backups/first"));
        }
        Store.salvage(directory(), parent.resolve("salvaged"));
        List<Path> created =
                tree(parent).stream().filter(path -> !path.equals(parent)).toList();
        assertThat(created).hasSizeGreaterThan(15);
        for (Path path : created) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                    .as(path.toString())
                    .isEqualTo(Files.isDirectory(path) ? "rwx------" : "rw-------");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"delete", "move", "cut the log"})
    void noSyncedWriteIsAcknowledgedOnceItsLogIsGone(String harm) throws IOException {
        Store store = open(Durability.SYNCED);
        switch (harm) {
            case "delete" -> delete(directory());
            case "move" -> Files.move(directory(), parent.resolve("elsewhere"));
            default -> Files.write(directory().resolve("0000000002.log"), new byte[0]);
        }
        assertThatThrownBy(() -> table(store).put(3L, "lost"))
                .isInstanceOf(StorageException.class)
                .hasMessageContaining(directory().toString())
                .hasMessageContaining("deleted");
        assertThatThrownBy(store::sync).isInstanceOf(StorageException.class);
        assertThat(table(store).get(1L)).isEqualTo("one");
        assertThatThrownBy(store::close).hasMessageContaining("lacks acknowledged writes");
    }

    @ParameterizedTest
    @CsvSource({
        "BACKGROUND, ''",
        "WRITTEN, 0000000002.log",
        "SYNCED, 0000000001.rows",
        "SYNCED, shardleaf.manifest",
        "SYNCED, shardleaf.lock"
    })
    void anIdleStoreNoticesThatAFileIsGone(Durability durability, String file) throws Exception {
        Store store = open(durability);
        delete(directory().resolve(file));
        while (!store.stats().writesStopped()) {
            Thread.sleep(10);
        }
        assertThatThrownBy(() -> table(store).put(3L, "lost"))
                .hasMessageContaining(file)
                .hasMessageContaining("deleted");
        assertThat(table(store).get(3L)).isNull();
        assertThatThrownBy(store::close).isInstanceOf(StorageException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0000000002.log", "shardleaf.manifest"})
    void closeThrowsIfAFileHasLostItsEnd(String file) throws IOException {
        Store store = open(Durability.SYNCED);
        cutBehindHeader(file);
        assertThatThrownBy(store::close).hasMessageContaining(file).hasMessageContaining("cut short");
    }

    /** A reopened log has no room, so the first write makes the file long again. */
    @Test
    void aWriteThatGrowsACutLogIsRefused() throws IOException {
        open(Durability.SYNCED).close();
        Store store = Store.builder().directory(directory()).open();
        cutBehindHeader("0000000002.log");
        assertThatThrownBy(() -> table(store).put(3L, "lost")).hasMessageContaining("cut short");
        assertThatThrownBy(store::close).hasMessageContaining("lacks acknowledged writes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0000000002.log", "shardleaf.manifest"})
    void anIdleStoreNoticesThatAFileHasLostItsEnd(String file) throws Exception {
        Store store = open(Durability.SYNCED);
        cutBehindHeader(file);
        while (!store.stats().writesStopped()) {
            Thread.sleep(10);
        }
        assertThatThrownBy(() -> table(store).put(3L, "lost")).hasMessageContaining(file);
        assertThatThrownBy(store::close).isInstanceOf(StorageException.class);
    }

    @Test
    void aStoreLeavesTheOneThatHasTakenItsPlaceAlone() throws IOException {
        Store first = open(Durability.SYNCED);
        delete(directory());
        try (Store second = open(Durability.SYNCED)) {
            table(second).put(3L, "second");
            assertThatThrownBy(first::checkpoint).isInstanceOf(StorageException.class);
            assertThatThrownBy(first::close).isInstanceOf(StorageException.class);
            assertThatThrownBy(() -> open(Durability.SYNCED)).isInstanceOf(DirectoryInUseException.class);
            second.verify();
        }
        try (Store reopened = Store.builder().directory(directory()).open()) {
            assertThat(table(reopened).asMap()).isEqualTo(Map.of(1L, "one", 2L, "two", 3L, "second"));
        }
    }

    /** Has a row in a file of rows, and one in the second log file. */
    private Store open(Durability durability) {
        Store store =
                Store.builder().directory(directory()).durability(durability).open();
        table(store).put(1L, "one");
        store.checkpoint();
        table(store).put(2L, "two");
        store.sync();
        return store;
    }

    private void cutBehindHeader(String file) throws IOException {
        try (FileChannel channel = FileChannel.open(directory().resolve(file), StandardOpenOption.WRITE)) {
            channel.truncate(40);
        }
    }

    private Path directory() {
        return parent.resolve("a/store");
    }

    private static Table<Long, String> table(Store store) {
        return store.table("t", Codecs.LONG, Codecs.STRING);
    }

    private static void delete(Path root) throws IOException {
        for (Path path : tree(root)) {
            Files.delete(path);
        }
    }

    /** Lists each directory after what it holds. */
    private static List<Path> tree(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.sorted(Comparator.reverseOrder()).toList();
        }
    }
}
