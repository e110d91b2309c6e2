package dev.shardleaf.rebalance.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the {@link ClusterSimulation} from many seeds. {@code -Dshardleaf.seed=N} starts at the one that failed. */
@Tag("slow")
class ClusterSimulationTest {
    private static final int SEEDS =
            Integer.getInteger("shardleaf.seeds", Boolean.getBoolean("shardleaf.long") ? 10_000 : 40);

    @Test
    void noAcknowledgedWriteIsLostAndEveryClusterSettles() {
        ChunkPool chunks = new ChunkPool();
        Map<String, Long> tally = new TreeMap<>();
        long first = Long.getLong("shardleaf.seed", 0);
        for (long seed = first; seed < first + SEEDS; seed++) {
            try (ClusterSimulation simulation = new ClusterSimulation(seed, chunks, tally)) {
                simulation.run();
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + " failed.", e);
            }
        }
        assertThat(tally)
                .as("what the seeds reached")
                .containsOnlyKeys(
                        "acknowledged writes",
                        "generations",
                        "joins",
                        "kills",
                        "leaves",
                        "refused writes",
                        "restarts",
                        "stops");
    }
}
