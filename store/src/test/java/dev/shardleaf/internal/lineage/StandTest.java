package dev.shardleaf.internal.lineage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class StandTest {
    private static final Stand FIRST = new Stand(Lineage.fresh(), 100);

    private static Stand after(Stand stand, long changes) {
        return new Stand(stand.lineage(), stand.position() + changes);
    }

    /** The model of a history is the list of all its steps. */
    @Test
    void containsAndCountsAsWholeHistoriesDo() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 200; round++) {
            Map<Stand, List<Integer>> histories =
                    new LinkedHashMap<>(Map.of(new Stand(Lineage.fresh(), 1), List.of(1)));
            for (int step = 2; step < 14; step++) {
                Stand from = List.copyOf(histories.keySet()).get(random.nextInt(histories.size()));
                List<Integer> history = new ArrayList<>(histories.get(from));
                boolean promotes = random.nextInt(3) == 0;
                Stand next = promotes ? from.promoted(0) : from.branched();
                if (promotes) {
                    history.add(-step);
                }
                for (int changes = random.nextInt(3); changes > 0; changes--) {
                    history.add(100 * step + changes);
                    next = after(next, 1);
                    histories.put(next, List.copyOf(history));
                }
                histories.put(next, history);
            }
            histories.forEach((a, stepsOfA) -> histories.forEach((b, stepsOfB) -> {
                assertThat(a.contains(b)).isEqualTo(stepsOfA.containsAll(stepsOfB));
                assertThat(a.changesApart(b))
                        .isEqualTo(changesOnlyIn(stepsOfA, stepsOfB) + changesOnlyIn(stepsOfB, stepsOfA));
                if (a.outranks(b)) {
                    assertThat(a.position()).isGreaterThan(b.position());
                }
            }));
        }
    }

    private static long changesOnlyIn(List<Integer> steps, List<Integer> others) {
        return steps.stream().filter(step -> step > 0 && !others.contains(step)).count();
    }

    @Test
    void aCopyGivesWayOnlyToWhatContainsOrOutranksIt() {
        Stand promoted = FIRST.promoted(0);

        assertThat(FIRST.objectionTo(after(FIRST, 5))).isNull();
        assertThat(after(FIRST, 50).objectionTo(promoted)).isNull();
        assertThat(after(FIRST, 5).objectionTo(FIRST)).contains("older");
        assertThat(promoted.objectionTo(after(FIRST, 50))).contains("earlier owner");
        assertThat(after(FIRST, 1).objectionTo(after(FIRST.branched(), 50))).contains("another way");
        assertThat(promoted.objectionTo(after(FIRST.promoted(0), 50))).contains("another way");
        assertThat(FIRST.objectionTo(new Stand(Lineage.fresh(), 500).promoted(9)))
                .contains("unrelated");
        assertThat(FIRST.objectionTo(Stand.NONE)).contains("unrelated");
    }

    @Test
    void aLongHistoryForgetsItsOldestEpochsAndStillOutranksThem() {
        Stand reopened = FIRST;
        for (int i = 0; i < 40; i++) {
            reopened = after(reopened.branched(), 1);
        }

        assertThat(reopened.lineage().words()).hasSize(Lineage.MAX_WORDS);
        assertThat(FIRST.objectionTo(reopened)).isNotNull();
        assertThat(FIRST.objectionTo(reopened.promoted(0))).isNull();
        assertThat(FIRST.changesApart(reopened)).isEqualTo(Stand.UNKNOWN);
    }

    @Test
    void reopeningsWithNoChangeTakeNoRoom() {
        assertThat(FIRST.branched().branched().branched().lineage().words())
                .hasSameSizeAs(FIRST.branched().lineage().words());
    }

    @Test
    void onlyAnAbandonedHistoryHasTheSkippedPositions() {
        Stand promoted = after(FIRST.promoted(0), 3);

        assertThat(List.of(100L, 101L, 99 + Stand.TERM_GAP, 100 + Stand.TERM_GAP).stream()
                        .map(promoted::hasSkipped))
                .containsExactly(false, true, true, false);
    }

    @Test
    void malformedWordsAreRefused() {
        for (long[] words : new long[][] {
            {1}, {1, 0, 1}, {1, -1, 1, 0}, {1, 0, 1, -1}, {1, 2, 1, 0, 1, 2, 5}, {1, 0, 1, 5, 0, 2, 5}, new long[52]
        }) {
            assertThatThrownBy(() -> Lineage.of(words)).isInstanceOf(IllegalArgumentException.class);
        }
    }
}
