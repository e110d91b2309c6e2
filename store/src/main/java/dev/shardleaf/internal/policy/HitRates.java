package dev.shardleaf.internal.policy;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Learns how often the keys of each {@linkplain Cohorts cohort} are asked for, whether or not their rows are still in the
 * store, and so what a row is worth: the most hits per tick that keeping it could earn, over any length of stay. That is its
 * Gittins index; LHD (Beckmann et al., 2018) ranks rows in a like way. Any thread may count a hit; the rest is for one thread
 * at a time.
 */
final class HitRates {
    /** What is left of an observation after a tick. It halves while the rows turn over about twice. */
    private static final double MEMORY_PER_TICK = 0.99;

    /** Scales a guess that decides only where nothing was measured: reused rows first, and then recent ones. */
    private static final double GUESS = 0.01;

    private static final double GUESSED_REUSES_OF_NEW_ROW = 0.005;

    /** Two keys may have one tag, so this many hits, and this many per key and tick, are taken to be false. */
    private static final double FLUKES = 2;

    private static final double FLUKES_PER_KEY_TICK = 2e-5;

    private static final double HITS_PER_ROW_OF_SCAN = 0.01;

    private final AtomicIntegerArray newHits = new AtomicIntegerArray(Cohorts.COUNT);
    private final double[] hits = new double[Cohorts.COUNT];
    private final double[] keyTicks = new double[Cohorts.COUNT];
    private int hitsOfLastTick;

    // For each band of one number of reuses: the chance of a hit in it, and the ticks that a key then spends in it.
    private final double[] chance = new double[Cohorts.BANDS];
    private final double[] stay = new double[Cohorts.BANDS];

    void countHit(int cohort) {
        newHits.incrementAndGet(cohort);
    }

    /** Takes in one tick, in which each cohort had so many keys. */
    void observe(int[] keys) {
        hitsOfLastTick = 0;
        for (int cohort = 0; cohort < Cohorts.COUNT; cohort++) {
            int counted = newHits.getAndSet(cohort, 0);
            hitsOfLastTick += counted;
            hits[cohort] = hits[cohort] * MEMORY_PER_TICK + counted;
            keyTicks[cohort] = keyTicks[cohort] * MEMORY_PER_TICK + keys[cohort];
        }
    }

    /**
     * Returns the worth of a row of each cohort. A tick with next to no hit is part of a scan, of whose rows the past says
     * nothing, so then the guess alone counts.
     *
     * @param arrivals about how many rows arrive in a tick
     */
    double[] worths(double arrivals) {
        boolean isScan = hitsOfLastTick <= Math.max(FLUKES, arrivals * HITS_PER_ROW_OF_SCAN);
        double[] worths = new double[Cohorts.COUNT];
        for (int reuses = 0; reuses <= Cell.MAX_REUSES; reuses++) {
            estimate(reuses, isScan ? Double.POSITIVE_INFINITY : arrivals / 2);
            worths[Cohorts.of(reuses, 0)] = Double.MAX_VALUE; // It has had no time to show.
            for (int band = 1; band < Cohorts.BANDS; band++) {
                worths[Cohorts.of(reuses, band)] = bestRateFrom(band);
            }
        }
        favourReuse(worths);
        return worths;
    }

    /** Whatever was measured, a reused row is worth more than any that is as old or older and was never reused. */
    private static void favourReuse(double[] worths) {
        double floor = 0;
        for (int band = Cohorts.BANDS - 1; band > 0; band--) {
            floor = Math.max(floor, 1.01 * worths[Cohorts.of(0, band)]);
            for (int reuses = 1; reuses <= Cell.MAX_REUSES; reuses++) {
                worths[Cohorts.of(reuses, band)] = Math.max(worths[Cohorts.of(reuses, band)], floor);
            }
        }
    }

    /** {@code doubt} is added to the key-ticks, so that a small cohort counts for less. */
    private void estimate(int reuses, double doubt) {
        for (int band = 1; band < Cohorts.BANDS; band++) {
            int cohort = Cohorts.of(reuses, band);
            int ticks = 1 << Cohorts.ageBits(band);
            double guess = GUESS * (reuses + GUESSED_REUSES_OF_NEW_ROW) / (Cohorts.firstAge(band) + ticks / 2.0);
            double trueHits = Math.max(0, hits[cohort] - FLUKES - FLUKES_PER_KEY_TICK * keyTicks[cohort]);
            double hitsPerTick = trueHits / (keyTicks[cohort] + doubt) + guess;
            stay[band] = ticks / (1 + hitsPerTick * ticks);
            chance[band] = hitsPerTick * stay[band];
        }
    }

    private double bestRateFrom(int firstBand) {
        double best = 0;
        double expectedHits = 0;
        double expectedTicks = 0;
        double stillWaiting = 1;
        for (int band = firstBand; band < Cohorts.BANDS; band++) {
            expectedHits += stillWaiting * chance[band];
            expectedTicks += stillWaiting * stay[band];
            stillWaiting *= 1 - chance[band];
            best = Math.max(best, expectedHits / expectedTicks);
        }
        return best;
    }
}
