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

    /** Returns the options of an appender that reserves 1,000 times what it needs, after 16 single rows. */
    public static AppenderOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Sets how many times the rows of a call are reserved when the ids run out: from 1, which reserves nothing ahead,
     * to 1,000,000. More keeps writers further apart, and leaves larger gaps.
     */
    public AppenderOptions reserveFactor(int factor) {
        if (factor < 1 || factor > MAX_FACTOR) {
            throw new IllegalArgumentException(
                    "reserveFactor is %,d. Use from 1 to %,d.".formatted(factor, MAX_FACTOR));
        }
        return new AppenderOptions(factor, reserveAfter);
    }

    /** Returns how many times the rows of a call are reserved. */
    public int reserveFactor() {
        return reserveFactor;
    }

    /**
     * Sets how many single rows take their ids one by one, so that a writer of a few leaves no gap. A batch reserves at
     * once.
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
