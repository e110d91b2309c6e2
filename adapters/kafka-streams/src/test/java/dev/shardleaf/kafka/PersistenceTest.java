package dev.shardleaf.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.query.Position;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a persistent store comes back with, in each way that Kafka can leave it. */
class PersistenceTest {
    private final ShardleafStores stores = ShardleafStores.withMaxMemory(1 << 20);

    @TempDir
    Path directory;

    @AfterEach
    void nothingIsHeld() {
        assertThat(stores.reservedBytes()).isZero();
    }

    @Test
    void comesBackWithTheRowsOffsetAndPositionOfOneCommit() throws IOException {
        try (Task task = logged(Task.AT_LEAST_ONCE)) {
            task.processing(40);
            task.put("a", "committed");
            task.commit(7);
            task.processing(41);
            task.put("a", "x".repeat(100_000)); // Large enough to reach the file.
            task.put("b", "uncommitted");
            task.kill();
            task.init();
            assertThat(task.offset()).isEqualTo(7);
            assertThat(task.rows()).containsExactly("a=committed");
            assertThat(task.store.getPosition())
                    .isEqualTo(Position.emptyPosition().withComponent("input", 0, 40));
        }
    }

    @Test
    void nothingSurvivesTheWipingOfItsDirectory() throws IOException {
        try (Task neighbour = new Task(stores.inMemoryKeyValueStore("other"), directory, Task.AT_LEAST_ONCE);
                Task task = logged(Task.AT_LEAST_ONCE)) {
            neighbour.put("keeps", "the memory open");
            task.put("a", "1");
            task.commit(0);
            task.close();
            task.wipe();
            task.init();
            assertEmpty(task);
        }
    }

    @Test
    void anInMemoryStoreLeavesNothing() throws IOException {
        try (Task task = new Task(stores.inMemoryKeyValueStore("rows"), directory, Task.AT_LEAST_ONCE)) {
            task.put("a", "1");
            task.commit(0);
            task.close();
            task.init();
            assertThat(task.store.persistent()).isFalse();
            assertThat(task.files()).isEmpty();
            assertEmpty(task);
        }
    }

    @Test
    void underExactlyOnceOnlyACleanCloseKeepsRows() throws IOException {
        try (Task task = logged(Task.EXACTLY_ONCE)) {
            task.put("a", "1");
            task.commit(0);
            task.close();
            task.init();
            assertThat(task.offset()).isZero();
            assertThat(task.rows()).containsExactly("a=1");

            task.put("b", "2");
            task.commit(1);
            task.kill();
            task.init();
            assertEmpty(task);

            task.put("a", "1");
            task.commit(0);
            task.put("b", "aborted");
            task.close();
            task.init();
            assertEmpty(task);
        }
    }

    @Test
    void theFilesStaySmallWithAndWithoutCommits() throws IOException {
        for (var guarantee : List.of(Task.AT_LEAST_ONCE, Task.EXACTLY_ONCE)) {
            try (Task task = logged(Task.with(guarantee, HostSettings.MIN_REWRITE_BYTES_CONFIG, 128L << 10))) {
                for (int i = 0; i < 2000; i++) {
                    task.put("key" + i % 10, "x".repeat(1000) + i);
                    if (guarantee.isEmpty() && i % 20 == 0) {
                        task.commit(i);
                    }
                }
                List<String> rows = task.rows();
                task.commit(2000);
                task.close();
                assertThat(task.files().stream()
                                .mapToLong(file -> file.toFile().length())
                                .sum())
                        .isLessThan(300 << 10);
                task.init();
                assertThat(task.rows()).hasSize(10).isEqualTo(rows);
            }
        }
    }

    @Test
    void aStoreThatKafkaCallsCorruptedStartsEmpty() {
        try (Task task = logged(Task.AT_LEAST_ONCE)) {
            task.put("a", "1");
            task.commit(0);
            task.store.commit(Map.of());
            task.close();
            task.init();
            assertEmpty(task);
        }
    }

    @Test
    void theCheckpointOfAnotherStoreIsNotBelieved() {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.commit(1000); // As Kafka migrates a checkpoint file: after init, and before it asks.
            assertEmpty(task);
        }
    }

    @Test
    void withoutAChangelogACloseKeepsAllAndAKillWhatWasCommitted() throws IOException {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.put("a", "1");
            task.close();
            task.init();
            task.put("b", "2");
            task.store.commit(Map.of());
            task.put("c", "3");
            task.kill();
            task.init();
            assertThat(task.rows()).containsExactly("a=1", "b=2");
        }
    }

    @Test
    void valuesOfAnotherKindAreRestoredOrRefused() {
        var timestamped = stores.persistentTimestampedKeyValueStore("rows");
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.put("a", "1");
        }
        assertThatThrownBy(() -> new Task(timestamped, directory, Task.AT_LEAST_ONCE))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContainingAll("PLAIN", "TIMESTAMPED", "no changelog");
        try (Task task = logged(Task.AT_LEAST_ONCE)) {
            assertThat(task.rows()).containsExactly("a=1");
            task.commit(0);
        }
        try (Task task = new Task(timestamped, directory, Task.AT_LEAST_ONCE)) {
            assertEmpty(task);
        }
    }

    @Test
    void aFileThatIsCutOrDamagedAnywhereGivesNothing() throws IOException {
        Logger.getLogger("dev.shardleaf").setLevel(Level.OFF);
        try (Task task = logged(Task.with(Task.AT_LEAST_ONCE, HostSettings.MIN_REWRITE_BYTES_CONFIG, 256L))) {
            // Ends in the second rewrite, so that both files have commits that need an older one.
            for (int rewrites = 0, step = 0; rewrites < 2 || step % 2 == 0; step++) {
                boolean wasRewriting = Files.exists(task.file("rows.next"));
                task.put("key" + step % 11, "x".repeat(1000) + step);
                rewrites += !wasRewriting && Files.exists(task.file("rows.next")) ? 1 : 0;
                task.commit(step);
            }
            task.close();
            Map<Path, byte[]> sound = new HashMap<>();
            for (Path file : task.files()) {
                sound.put(file, Files.readAllBytes(file));
            }
            assertThat(sound).hasSize(2);
            int stride = Boolean.getBoolean("shardleaf.long") ? 7 : 2003;
            for (Path file : sound.keySet()) {
                for (int at = 0; at < 2 * sound.get(file).length; at += stride) {
                    for (var each : sound.entrySet()) {
                        Files.write(each.getKey(), each.getValue());
                    }
                    byte[] flipped = sound.get(file).clone();
                    flipped[at / 2] ^= 0x40;
                    Files.write(file, at % 2 == 0 ? flipped : Arrays.copyOf(flipped, at / 2));
                    task.init();
                    assertEmpty(task);
                    task.close();
                }
            }
        } finally {
            Logger.getLogger("dev.shardleaf").setLevel(null);
        }
    }

    @Test
    void afterAFailedWriteNothingMoreIsCommitted() throws IOException {
        try (Task task = logged(Task.with(Task.AT_LEAST_ONCE, HostSettings.MIN_REWRITE_BYTES_CONFIG, 4096L))) {
            task.put("a", "1");
            task.commit(0);
            Files.createDirectory(task.file("rows.next"));
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 1000; i++) {
                            task.put("a", "x".repeat(1000));
                        }
                    })
                    .isInstanceOf(ProcessorStateException.class)
                    .hasMessageContainingAll("rows.next", "last commit");
            assertThatThrownBy(() -> task.commit(1)).isInstanceOf(ProcessorStateException.class);
            // An exception handler may go on. It must not come to see a row that the changelog lacks.
            assertThatThrownBy(() -> task.put("refused", "2")).isInstanceOf(ProcessorStateException.class);
            assertThatThrownBy(() -> task.store.get(Task.key("refused"))).isInstanceOf(ProcessorStateException.class);
            task.close();
            Files.delete(task.file("rows.next"));
            task.init();
            assertThat(task.offset()).isZero();
            assertThat(task.rows()).containsExactly("a=1");
        }
    }

    @Test
    void removingAKeyThatNoBlockCouldHoldLosesNoLaterCommit() {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.store.put(Bytes.wrap(new byte[32 << 20]), null);
            task.put("a", "1");
            task.close();
            task.init();
            assertThat(task.rows()).containsExactly("a=1");
        }
    }

    @Test
    void aNewerFormatIsRefusedAndKept() throws IOException {
        Task task = logged(Task.AT_LEAST_ONCE);
        task.close();
        try (var writer = new LogBlocks.Writer(task.file("rows.log"), 0)) {
            writer.addBlock(LogBlocks.HEAD, new byte[] {0, 0, 0, 2});
        }
        assertThatThrownBy(task::init)
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContaining("has format 2");
        assertThat(task.file("rows.log")).hasSize(13);
    }

    @Test
    void anInterruptDoesNoHarm() {
        Thread.currentThread().interrupt();
        try (Task task = logged(Task.AT_LEAST_ONCE)) {
            task.put("a", "1");
            task.commit(0);
            task.close();
            task.init();
            assertThat(task.rows()).containsExactly("a=1");
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    private Task open(Map<String, Object> config) {
        return new Task(stores.persistentKeyValueStore("rows"), directory, config);
    }

    private Task logged(Map<String, Object> config) {
        Task task = open(config);
        task.offset();
        return task;
    }

    private void assertEmpty(Task task) {
        assertThat(task.offset()).isNull();
        assertThat(task.rows()).isEmpty();
        stores.verify();
    }
}
