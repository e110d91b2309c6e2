package dev.shardleaf.bench.harness;

/** Sizes in bytes, spread evenly from {@code min} to {@code max}, both included. */
public record SizeRange(int min, int max) {
    private static final int LIMIT = 1 << 20;

    public SizeRange {
        if (min < 0 || min > max || max > LIMIT) {
            throw new UsageException("Sizes must ascend and lie between 0 and %d bytes, which %d-%d does not."
                    .formatted(LIMIT, min, max));
        }
    }

    /** Reads {@code 140-240}, or {@code 100} for one size. */
    public static SizeRange parse(String text) {
        if (!text.matches("\\d{1,9}(-\\d{1,9})?")) {
            throw new UsageException("'" + text + "' is not a size in bytes. Write it like 100 or 140-240.");
        }
        String[] ends = text.split("-", -1);
        return new SizeRange(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]));
    }

    /** Returns this key's size, which is the same in every JVM. */
    public int sizeOf(long key) {
        return min + Keys.pick(key, max - min + 1);
    }

    public double mean() {
        return (min + max) / 2.0;
    }

    @Override
    public String toString() {
        return min == max ? Integer.toString(min) : min + "-" + max;
    }
}
