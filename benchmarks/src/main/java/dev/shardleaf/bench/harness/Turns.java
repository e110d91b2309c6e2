package dev.shardleaf.bench.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lets contenders alternate, so that a drift in the machine's speed favours none of them. */
public final class Turns {
    /** Measures a contender once, and returns its figures by name. */
    @FunctionalInterface
    public interface Sampler<T> {
        Map<String, Double> sample(T contender) throws IOException;
    }

    private Turns() {}

    /** Samples each contender once a round, and returns their results in the order of the list. */
    public static <T> Map<T, Results> take(List<? extends T> contenders, int rounds, Sampler<T> sampler)
            throws IOException {
        var results = new LinkedHashMap<T, Results>();
        for (int round = 0; round < rounds; round++) {
            for (T contender : of(contenders, round)) {
                System.err.printf("Running %s, %d of %d%n", contender, round + 1, rounds);
                results.computeIfAbsent(contender, unused -> new Results()).add(sampler.sample(contender));
            }
        }
        return results;
    }

    /** Returns the contenders in their order for this round. Each round starts one contender further on. */
    public static <T> List<T> of(List<T> contenders, int round) {
        var order = new ArrayList<>(contenders);
        Collections.rotate(order, -round);
        return order;
    }
}
