package dev.shardleaf.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratedDataIT {
    @TempDir
    Path dir;

    @Test
    void movesTwoMillionEntriesByDefault() throws Exception {
        try (Run run = Run.rebalance(dir, "--json")) {
            JsonNode result = run.result();

            assertThat(result.get("entries").asLong()).isEqualTo(2_000_000);
            assertThat(result.get("partitions").asInt()).isEqualTo(1024);
            assertThat(result.get("payloadBytes").asDouble() / 2e6).isBetween(197.5, 198.5);
            assertThat(result.get("usedBytes").asLong())
                    .isGreaterThan(result.get("payloadBytes").asLong());
            assertThat(result.get("seconds").doubleValue()).isPositive();
            assertThat(result.get("rolledBack").asText()).isEqualTo("0");
            // The smallest object has 16 bytes, so neither node makes one for each row.
            assertThat(result.get("supplierHeapBytesPerEntry").doubleValue()).isStrictlyBetween(0.0, 16.0);
            assertThat(result.get("demanderHeapBytesPerEntry").doubleValue()).isStrictlyBetween(0.0, 16.0);
            assertThat(run.err().lines().map(line -> line.split(" ", 2)[0]))
                    .containsExactly("Started", "Loading", "Moving", "Comparing", "Stopped");
        }
    }

    @Test
    void bothStrategiesMakeTheSameCopy() throws Exception {
        try (Run batch = Run.rebalance(
                        dir,
                        "--entries",
                        "5000",
                        "--value-size",
                        "0-9000",
                        "--json",
                        "--out",
                        "a.csv",
                        "--report",
                        "a.html");
                Run single =
                        Run.rebalance(dir, "--entries", "5000", "--value-size", "0-9000", "--strategy", "single")) {
            JsonNode result = batch.result();

            assertThat(single.assertExit(0).out())
                    .contains("5,000 entries", "strategy single", "entries/s", "MB/s", "bytes per entry", "rolled back")
                    .contains(result.get("demanderDigest").asText() + " (equal)");
            assertThat(dir.resolve("a.html"))
                    .content()
                    .contains(
                            "<dd>5,000</dd>", "<dd>equal</dd>", " MB/s</title>", " fragment, ", "1,024 partitions of");
            List<String[]> rows = Files.readAllLines(dir.resolve("a.csv")).stream()
                    .skip(1)
                    .map(line -> line.split(",", -1))
                    .toList();
            assertThat(rows.stream()
                            .mapToLong(row -> Long.parseLong(row[0]))
                            .sorted()
                            .toArray())
                    .isEqualTo(LongStream.range(0, 5000).toArray());
            assertThat(rows.stream().mapToLong(row -> 8 + row[1].length()).sum())
                    .isEqualTo(result.get("payloadBytes").asLong());
        }
    }

    @Test
    void movesTheLargestValuesThroughTheSmallHeaps() throws Exception {
        try (Run run = Run.rebalance(dir, "--entries", "8", "--value-size", "16777216", "--json", "--out", "a.csv")) {
            assertThat(run.result().get("payloadBytes").asLong()).isEqualTo(8 * (8 + (16L << 20)));
            assertThat(Files.size(dir.resolve("a.csv"))).isGreaterThan(8 * (16L << 20));
        }
    }

    @Test
    void movesNothing() throws Exception {
        try (Run run = Run.rebalance(dir, "--entries", "0", "--writers", "1", "--json")) {
            assertThat(run.result().get("entries").asText()).isEqualTo("0");
        }
    }

    @ParameterizedTest
    @CsvSource({"batch, tree", "single, tree", "batch, hash"})
    void rollsBackRowsThatWritersBeatAndStillAgrees(String strategy, String index) throws Exception {
        try (Run run = Run.rebalance(
                dir,
                "--entries",
                "100000",
                "--writers",
                "3",
                "--throttle",
                "20m",
                "--strategy",
                strategy,
                "--index",
                index,
                "--json")) {
            JsonNode result = run.result();

            assertThat(result.get("writes").asLong()).isPositive();
            assertThat(result.get("rolledBack").asLong()).isPositive();
            assertThat(result.get("entries").asLong()).isStrictlyBetween(50_000L, 100_000L);
        }
    }

    @Test
    void namesTheCureWhenTheDataDoesNotFit() throws Exception {
        try (Run run = Run.rebalance(dir, "--entries", "50000", "--max-memory", "8m", "--out", "a.csv")) {
            assertThat(run.assertExit(1).err()).contains("Loading", "does not fit in 8 MiB", "Raise --max-memory");
            assertThat(run.out()).isEmpty();
            assertThat(dir).isEmptyDirectory();
        }
    }
}
