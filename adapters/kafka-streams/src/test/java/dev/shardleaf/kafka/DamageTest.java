package dev.shardleaf.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.condition.OS.WINDOWS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a persistent store does when others cut, delete or try to read its files. */
class DamageTest {
    /** A log that release 0.1.0 wrote: a=1 and b=2 up to offset 3, then b removed and c=3 up to offset 7. */
    private static final String FIRST_RELEASE_LOG =
            "AAAAE1aG14UBAAAAAQAFUExBSU4AAAAAAAAAAAAAABQWftlJAgAAAAEAAAABYTEAAAABAAAAAWIyAAAA"
                    + "KKEXJHYDAAAAAQASYXBwLXJvd3MtY2hhbmdlbG9nAAAAAAAAAAAAAAADAAAAAAAAABM1tXbNAgAAAAH/////YgAAAA"
                    + "EAAAABYzMAAAAoQVKaxgMAAAABABJhcHAtcm93cy1jaGFuZ2Vsb2cAAAAAAAAAAAAAAAcAAAAA";

    private static final Map<String, Object> REWRITE_SOON = Map.of(HostSettings.MIN_REWRITE_BYTES_CONFIG, 256L);

    private final ShardleafStores stores = ShardleafStores.withMaxMemory(1 << 20);
    private final Logger logger = Logger.getLogger("dev.shardleaf.kafka");
    private final List<String> warnings = new ArrayList<>();

    @TempDir
    Path directory;

    @BeforeEach
    void catchWarnings() {
        logger.setFilter(record -> !warnings.add(record.getMessage()));
    }

    @AfterEach
    void nothingIsHeld() {
        logger.setFilter(null);
        assertThat(stores.reservedBytes()).isZero();
    }

    @ParameterizedTest(name = "killed: {0}")
    @ValueSource(booleans = {false, true})
    void aCutLogIsRestoredFromTheStartOfItsChangelog(boolean killed) throws IOException {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.offset();
            task.put("a", "1");
            task.commit(0);
            int firstCommit = (int) Files.size(task.file("rows.log"));
            task.put("b", "2");
            task.commit(1);
            if (killed) {
                task.kill();
            }
            task.close();
            byte[] whole = Files.readAllBytes(task.file("rows.log"));
            for (int length : new int[] {0, 10, firstCommit, firstCommit + 1, whole.length - 1}) {
                Files.write(task.file("rows.log"), Arrays.copyOf(whole, length));
                warnings.clear();
                task.init();
                assertThat(task.offset()).isNull();
                assertThat(task.rows()).isEmpty();
                assertThat(warnings).singleElement().asString().contains("rows.log", "changelog");
                task.close();
            }
        }
    }

    @Test
    void aCutLogWithoutAChangelogIsRefusedAndKept() throws IOException {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.put("a", "1");
            task.store.commit(Map.of());
            int firstCommit = (int) Files.size(task.file("rows.log"));
            task.put("b", "2");
            task.close();
            byte[] whole = Files.readAllBytes(task.file("rows.log"));
            for (int length : new int[] {0, firstCommit}) {
                Files.write(task.file("rows.log"), Arrays.copyOf(whole, length));
                task.init();
                assertThatThrownBy(task::rows)
                        .isInstanceOf(ProcessorStateException.class)
                        .hasMessageContainingAll("rows.log", "byte " + length, "no changelog");
                assertThatThrownBy(() -> task.store.commit(Map.of())).hasMessageContaining("no changelog");
                task.close();
                assertThat(task.file("rows.log")).hasSize(length);
            }
            Files.write(task.file("rows.log"), whole);
            task.init();
            assertThat(task.rows()).containsExactly("a=1", "b=2");
        }
    }

    @Test
    void aPowerCutWithoutAChangelogGoesBackToACommitAndSaysSoOnce() throws IOException {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.put("a", "1");
            task.store.commit(Map.of());
            long firstCommit = Files.size(task.file("rows.log"));
            task.put("b", "2");
            task.store.commit(Map.of());
            task.kill();
            cut(task.file("rows.log"), firstCommit);
            for (int opening = 0; opening < 2; opening++) {
                task.init();
                assertThat(task.rows()).containsExactly("a=1");
                task.kill();
            }
            assertThat(warnings).singleElement().asString().contains("rows.log", "byte " + firstCommit);
        }
    }

    @Test
    void aCutDoesNotBringBackARevokedCommit() throws IOException {
        try (Task task = open(Task.EXACTLY_ONCE)) {
            task.offset();
            task.put("a", "1");
            task.commit(0);
            task.close();
            long closed = Files.size(task.file("rows.log"));
            task.init();
            task.offset();
            task.put("a", "2");
            task.kill();
            cut(task.file("rows.log"), closed);
            task.init();
            assertThat(task.offset()).isNull();
        }
    }

    @Test
    void theLossOfARewritesFileIsNoticed() throws IOException {
        try (Task task = open(REWRITE_SOON)) {
            task.store.commit(Map.of());
            startRewrite(task);
            task.close();
            Files.delete(task.file("rows.next"));
            task.init();
            assertThatThrownBy(task::rows).hasMessageContainingAll("rows.next", "no changelog");
        }
    }

    @Test
    void aLogOfTheFirstReleaseOpensWholeAndIsGuardedFromThenOn() throws IOException {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.close();
            Files.write(task.file("rows.log"), Base64.getDecoder().decode(FIRST_RELEASE_LOG));
            task.init();
            assertThat(task.offset()).isEqualTo(7);
            assertThat(task.rows()).containsExactly("a=1", "c=3");
            task.close();
            assertThat(warnings).isEmpty();

            cut(task.file("rows.log"), Files.size(task.file("rows.log")) - 1);
            task.init();
            assertThat(task.offset()).isNull();
        }
    }

    @DisabledOnOs(WINDOWS)
    @ParameterizedTest(name = "put back: {0}")
    @ValueSource(booleans = {false, true})
    void filesThatWereDeletedAreNotCommittedOrClosed(boolean putBack) throws IOException {
        for (String call : List.of("commit", "close")) {
            try (Task task = open(Task.AT_LEAST_ONCE)) {
                task.put("a", "1");
                byte[] copy = Files.readAllBytes(task.file("rows.log"));
                Utils.delete(directory.resolve("shardleaf").toFile());
                if (putBack) {
                    Files.createDirectories(task.file(""));
                    Files.write(task.file("rows.log"), copy);
                }
                assertThatThrownBy(call.equals("close") ? task::close : () -> task.store.commit(Map.of()))
                        .isInstanceOf(ProcessorStateException.class)
                        .hasMessageContainingAll("rows.log", "deleted or replaced");
                assertThatThrownBy(() -> task.put("b", "2")).isInstanceOf(StreamsException.class);
            }
        }
    }

    @Test
    @DisabledOnOs(WINDOWS)
    void onlyTheOwnerCanReadWhatIsCreated() throws IOException {
        try (Task task = open(REWRITE_SOON)) {
            startRewrite(task);
            assertThat(List.of(task.file("rows.log"), task.file("rows.next"), task.file(""), task.file("..")))
                    .extracting(path -> PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                    .containsExactly("rw-------", "rw-------", "rwx------", "rwx------");
        }
    }

    private Task open(Map<String, Object> config) {
        return new Task(stores.persistentKeyValueStore("rows"), directory, config);
    }

    private static void startRewrite(Task task) {
        for (int i = 0; !Files.exists(task.file("rows.next")); i++) {
            task.put("key" + i % 11, "x".repeat(1000));
        }
    }

    private static void cut(Path file, long length) throws IOException {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) length));
    }
}
