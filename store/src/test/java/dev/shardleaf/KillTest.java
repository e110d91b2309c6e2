package dev.shardleaf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Kills a writing process again and again with SIGKILL, and checks its directory each time. */
@Timeout(1800)
@Tag("slow")
class KillTest {
    private static final int KILLS = Boolean.getBoolean("shardleaf.long") ? 150 : 6;

    @TempDir
    Path directory;

    private final SplittableRandom random = new SplittableRandom(9);

    @Test
    void everyAcknowledgedBatchIsThereAndEveryShareIsWhole() throws IOException {
        long acknowledged = 0;
        for (int kill = 0; kill < KILLS; kill++) {
            acknowledged = runAndKill(kill % 2 == 0 ? Durability.SYNCED : Durability.WRITTEN, acknowledged + 1);
            try (Store store =
                    Store.builder().directory(directory).readOnly(true).open()) {
                check(KilledWriter.table(store), acknowledged);
                store.verify();
            }
        }
        assertThat(directory.resolve("0000000001.log"))
                .as("checkpoints have run")
                .doesNotExist();
    }

    /** Returns the last batch that the process acknowledged. */
    private long runAndKill(Durability durability, long first) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java,
                        "-Xmx64m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        KilledWriter.class.getName(),
                        directory.toString(),
                        durability.name(),
                        Long.toString(first))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader output = process.inputReader(UTF_8)) {
            long last = Long.parseLong(output.readLine());
            assertThatThrownBy(Store.builder().directory(directory)::open).isInstanceOf(DirectoryInUseException.class);
            for (int more = KilledWriter.SLOTS + random.nextInt(100); more > 0; more--) {
                last = Long.parseLong(output.readLine());
            }
            LockSupport.parkNanos(random.nextInt(3_000_000));
            process.toHandle().destroyForcibly();
            process.onExit().join();
            return output.lines().mapToLong(Long::parseLong).max().orElse(last);
        } finally {
            process.destroyForcibly();
        }
    }

    private static void check(Table<Long, String> table, long acknowledged) {
        for (long batch = acknowledged - KilledWriter.SLOTS + 1; batch <= acknowledged; batch++) {
            long next = batch + KilledWriter.SLOTS;
            Map<Integer, Long> batchOfShare = new HashMap<>();
            for (long key : KilledWriter.keysOf(batch)) {
                String value = Objects.requireNonNull(table.get(key));
                long found = Long.parseLong(value.substring(0, value.indexOf(' ')));
                assertThat(found).isIn(batch, next == acknowledged + 1 ? next : batch);
                int share = KilledWriter.isBulkLoad(next) ? 0 : table.partitionOf(key);
                assertThat(batchOfShare.computeIfAbsent(share, unused -> found)).isEqualTo(found);
            }
        }
    }
}
