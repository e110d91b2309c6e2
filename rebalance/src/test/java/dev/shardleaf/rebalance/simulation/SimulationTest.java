package dev.shardleaf.rebalance.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the {@link Simulation} from many seeds. {@code -Dshardleaf.seed=N} starts at the one that failed. */
@Tag("slow")
class SimulationTest {
    private static final int SEEDS = Boolean.getBoolean("shardleaf.long") ? 100_000 : 500;

    @Test
    void everySeedEndsWithAnExactCopy() {
        ChunkPool chunks = new ChunkPool();
        Map<String, Long> tally = new TreeMap<>();
        long first = Long.getLong("shardleaf.seed", 0);
        for (long seed = first; seed < first + SEEDS; seed++) {
            try {
                run(seed, chunks, tally);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + " failed.", e);
            }
        }
        assertThat(tally)
                .as("what the seeds reached")
                .containsOnlyKeys(
                        "changes",
                        "full demanders",
                        "patches",
                        "promises kept",
                        "restarts",
                        "resumes",
                        "rows rolled back")
                .doesNotContainValue(0L);
    }

    /** The seed also decides the order of each hash table. */
    private static void run(long seed, ChunkPool chunks, Map<String, Long> tally) {
        Secrets.seeded(seed, () -> {
            try (Simulation simulation = new Simulation(seed, chunks, tally)) {
                simulation.run();
                return tally;
            }
        });
    }
}
