package dev.shardleaf.bench.rebalance;

import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.SizeRange;
import dev.shardleaf.bench.harness.Values;
import java.util.LongSummaryStatistics;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** The entries that are moved. Each JVM computes the same ones. */
public record Dataset(int entries, SizeRange valueSizes) {
    private static final int MOST_ENTRIES = 2_000_000;
    private static final int FEWEST_ENTRIES = 1_000;
    private static final long VALUE_BYTES = 500_000_000;

    /** Returns 2 million entries, or as many thousands as make 500 MB of values where that is fewer. */
    static Dataset standard(SizeRange valueSizes) {
        long thousands = Math.round(VALUE_BYTES / Math.max(1, valueSizes.mean()) / 1_000);
        return new Dataset((int) Math.max(FEWEST_ENTRIES, Math.min(MOST_ENTRIES, thousands * 1_000)), valueSizes);
    }

    /** Gives the action each key, with its value in a new array. */
    public void forEach(BiConsumer<Long, byte[]> action) {
        keys().forEach(key -> action.accept(key, Values.fill(new byte[valueSizes.sizeOf(key)], key, Values.LOADED)));
    }

    /** Returns the bytes of all keys and values. */
    long payloadBytes() {
        return keys().map(key -> Long.BYTES + valueSizes.sizeOf(key)).sum();
    }

    /** Throws unless the scan gives these entries and no others. */
    void check(Consumer<BiConsumer<Long, byte[]>> scan) {
        var found = new LongSummaryStatistics();
        scan.accept((key, value) -> {
            Values.check(value, valueSizes.sizeOf(key), key, Values.LOADED);
            found.accept(key);
        });
        if (found.getCount() != entries || found.getSum() != keys().sum()) {
            throw new IllegalStateException(
                    "The copy's %d keys are not the %d that were loaded.".formatted(found.getCount(), entries));
        }
    }

    private LongStream keys() {
        return LongStream.range(0, entries).map(Keys::at);
    }
}
