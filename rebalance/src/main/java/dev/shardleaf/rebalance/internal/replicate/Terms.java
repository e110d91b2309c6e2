package dev.shardleaf.rebalance.internal.replicate;

/**
 * The terms that replicators start. They follow the assignments' numbers, so that a later owner outranks an earlier one of which it has
 * never heard. A cluster whose numbers start again is in a new generation. The low bits are for an owner that restarts.
 *
 * <pre>
 * 62           49 48         5 4        0
 * | generation   | assignment | restarts |
 * </pre>
 */
public final class Terms {
    private static final int NUMBER_SHIFT = 5;
    private static final int GENERATION_SHIFT = 49;

    public static final long MAX_NUMBER = (1L << (GENERATION_SHIFT - NUMBER_SHIFT)) - 1;

    static final int MAX_GENERATION = (int) (Long.MAX_VALUE >>> GENERATION_SHIFT);

    private Terms() {}

    static long of(int generation, long number) {
        return (long) generation << GENERATION_SHIFT | number << NUMBER_SHIFT;
    }

    /** Returns the generation of an assignment that comes after a term. */
    static int generationAfter(long term, long number) {
        boolean hasStartedAgain = number < ((term >>> NUMBER_SHIFT) & MAX_NUMBER);
        return Math.min(MAX_GENERATION, (int) (term >>> GENERATION_SHIFT) + (hasStartedAgain ? 1 : 0));
    }
}
