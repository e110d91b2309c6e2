package dev.shardleaf;

/** How an {@link Appender} reserves ids. Immutable: each setter returns a changed copy. */
public final class AppenderOptions {
    private static final int MAX_FACTOR = 1_000_000;
    private static final AppenderOptions DEFAULTS = new AppenderOptions(1000, 16);

    private final int reserveFactor;
    private final int reserveAfter;

    private AppenderOptions(int reserveFactor, int reserveAfter) {
        this.reserveFactor = reserveFactor;
        this.reserveAfter = reserveAfter;
    }

    /** Returns the default options: a reserve factor of 1,000, which applies after 16 single rows. */
    public static AppenderOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Sets how many ids an appender reserves when it runs out, as a multiple of the number of rows in the call. The
     * range is from 1, which reserves nothing ahead, to 1,000,000. A larger factor keeps writers further apart, and
     * leaves larger gaps.
     */
    public AppenderOptions reserveFactor(int factor) {
        if (factor < 1 || factor > MAX_FACTOR) {
            throw new IllegalArgumentException(
                    "reserveFactor is %,d. Use from 1 to %,d.".formatted(factor, MAX_FACTOR));
        }
        return new AppenderOptions(factor, reserveAfter);
    }

    /** Returns how many ids are reserved for each row of a call. */
    public int reserveFactor() {
        return reserveFactor;
    }

    /**
     * Sets how many single rows an appender writes before it starts to reserve ids, so that a writer of only a few rows
     * leaves no gap. A batch reserves at once.
     */
    public AppenderOptions reserveAfter(int singleRows) {
        if (singleRows < 0) {
            throw new IllegalArgumentException("reserveAfter is %,d. Use 0 or more.".formatted(singleRows));
        }
        return new AppenderOptions(reserveFactor, singleRows);
    }

    /** Returns how many single rows take their ids one by one. */
    public int reserveAfter() {
        return reserveAfter;
    }

    @Override
    public String toString() {
        return "AppenderOptions[reserveFactor=%d, reserveAfter=%d]".formatted(reserveFactor, reserveAfter);
    }
}
