package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Runs one {@link Round} after another.
 *
 * <ul>
 *   <li>{@code -Dshardleaf.stress.seconds=N} sets for how long: 15 by default, and an hour with {@code shardleaf.long}.
 *   <li>{@code -Dshardleaf.seed=N} sets the first seed.
 *   <li>{@code -Dshardleaf.step=N} replays that seed alone, up to this step.
 * </ul>
 */
@Tag("slow")
class StressTest {
    private static final long SECONDS =
            Long.getLong("shardleaf.stress.seconds", Boolean.getBoolean("shardleaf.long") ? 3_600 : 15);
    private static final long FIRST_SEED = Long.getLong("shardleaf.seed", 0);
    private static final Integer LAST_STEP = Integer.getInteger("shardleaf.step");
    private static final Duration HANG = Duration.ofMinutes(1);

    /** However slow the machine, there are enough rounds to reach everything. */
    private static final int LEAST_ROUNDS = 10;

    private final Tally tally = new Tally();

    @Test
    void theFeaturesTogetherAgreeWithTheModel() {
        if (LAST_STEP != null) {
            run(FIRST_SEED, LAST_STEP);
            return;
        }
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(SECONDS);
        int rounds = 0;
        for (; rounds < LEAST_ROUNDS || end - System.nanoTime() > 0; rounds++) {
            run(FIRST_SEED + rounds, Round.STEPS);
        }
        System.out.println(rounds + " rounds reached " + tally);
        assertEquals(List.of(), tally.unseen(), "events that were never reached");
    }

    private void run(long seed, int steps) {
        Round round = new Round(seed);
        try {
            assertTimeoutPreemptively(HANG, () -> round.run(steps, LAST_STEP != null, tally));
        } catch (Throwable e) {
            String message = "%s. Replay it with -Dshardleaf.seed=%d -Dshardleaf.step=%d. It has %s";
            throw new AssertionError(message.formatted(round, seed, round.stepNumber(), round.setup()), e);
        }
    }
}
