package dev.shardleaf.bench.harness;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The figures that one contender reported over all its runs, by name. */
public final class Results {
    private final Map<String, List<Double>> figures = new HashMap<>();

    /** Adds one sample to each figure named. */
    public void add(Map<String, Double> report) {
        report.forEach((name, value) ->
                figures.computeIfAbsent(name, unused -> new ArrayList<>()).add(value));
    }

    public boolean has(String name) {
        return figures.containsKey(name);
    }

    public Samples get(String name) {
        List<Double> values = figures.get(name);
        if (values == null) {
            throw new IllegalArgumentException("No run reported '" + name + "', only " + figures.keySet() + ".");
        }
        return new Samples(values);
    }
}
