package dev.shardleaf.kafka.example;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailoverIT {
    @TempDir
    Path directory;

    @Test
    @Timeout(300)
    void theSurvivorTakesOverWithTheRightCounts() throws Exception {
        Failover.Outcome outcome = Failover.run(directory);

        assertThat(outcome.beforeKill().counts())
                .hasSizeBetween(1, outcome.expected().size() - 1);
        assertThat(outcome.afterKill().counts()).isEqualTo(outcome.expected());
        assertThat(outcome.afterKill().restoredRecords())
                .isGreaterThan(outcome.beforeKill().restoredRecords());
        assertThat(outcome.afterRestart().counts()).isEqualTo(outcome.expected());
        assertThat(outcome.afterRestart().restoredRecords()).isZero();
    }

    /** At least once, the files outlast a kill. Exactly once, Kafka wipes them, and restores all from the changelog. */
    @ParameterizedTest
    @ValueSource(strings = {StreamsConfig.AT_LEAST_ONCE, StreamsConfig.EXACTLY_ONCE_V2})
    @EnabledIfSystemProperty(named = "shardleaf.long", matches = "true")
    void aKilledInstanceComesBack(String guarantee) throws Exception {
        try (var broker = new LoopbackBroker(directory.resolve("broker"));
                var author = new Author(broker)) {
            try (var first = new Instance(broker, directory.resolve("a"), guarantee)) {
                author.send(2000);
                author.awaitRightCounts(first);
                Thread.sleep(3000); // For a commit, without which words may rightly be counted twice.
                first.kill();
            }
            author.send(2000);
            try (var second = new Instance(broker, directory.resolve("a"), guarantee)) {
                long restored = author.awaitRightCounts(second).get(0).restoredRecords();
                assertThat(restored > 0).isEqualTo(guarantee.equals(StreamsConfig.EXACTLY_ONCE_V2));
            }
        }
    }
}
