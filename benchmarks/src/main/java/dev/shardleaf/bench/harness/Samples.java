package dev.shardleaf.bench.harness;

import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;

/** Repeated measurements of one thing. */
public final class Samples {
    private final double[] sorted;

    public Samples(Collection<Double> values) {
        if (values.isEmpty()) {
            throw new IllegalArgumentException("There is no measurement to summarise.");
        }
        sorted = values.stream().mapToDouble(Double::doubleValue).toArray();
        Arrays.sort(sorted);
    }

    public double median() {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** Returns the median with the lowest and highest sample, like {@code 412 (398-1,040)}. A lone sample has none. */
    public String withSpread() {
        return sorted.length == 1
                ? format(median())
                : "%s (%s-%s)".formatted(format(median()), format(sorted[0]), format(sorted[sorted.length - 1]));
    }

    /** Returns this median over the other, like {@code 3.10x}. */
    public String over(Samples other) {
        return format(median() / other.median()) + "x";
    }

    /** Rounds to what a benchmark can tell apart: two decimals below 10, one below 100, and none above. */
    public static String format(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
    }
}
