package dev.shardleaf.core.internal.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TournamentTest {
    /** Few words make ties, and the greatest is also that of a source that has retired. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 7, 8, 100})
    void mergesSourcesOfAnyLength(int sources) {
        var random = new SplittableRandom(sources);
        long[] words = {Long.MIN_VALUE, -1, 0, Long.MAX_VALUE};
        List<Queue<Integer>> runs = Stream.<Queue<Integer>>generate(() -> new ArrayDeque<>(
                        random.ints(random.nextInt(12), 0, 40).sorted().boxed().toList()))
                .limit(sources)
                .toList();
        List<Integer> expected = runs.stream().flatMap(Queue::stream).sorted().toList();
        var tournament = new Tournament(
                sources, (a, b) -> runs.get(a).element() - runs.get(b).element());
        IntConsumer announce = source -> {
            if (runs.get(source).isEmpty()) {
                tournament.retire(source);
            } else {
                tournament.enter(source, words[runs.get(source).element() / 10]);
            }
        };
        IntStream.range(0, sources).forEach(announce);

        List<Integer> merged = new ArrayList<>();
        for (int source = tournament.start(); source != Tournament.NONE; source = tournament.replay(source)) {
            merged.add(runs.get(source).remove());
            announce.accept(source);
        }
        assertThat(merged).isEqualTo(expected);
    }
}
