package dev.shardleaf.internal.policy;

import java.util.Arrays;

/**
 * Where rows stand among all rows during one tick, from 0, the first to go, to 1. Cohorts go by their worth, and each is cut by
 * age into <i>steps</i>, of which the oldest goes first. Immutable.
 */
final class Standings {
    private static final int STEPS_PER_COHORT = 8;
    static final int STEPS = Cohorts.COUNT * STEPS_PER_COHORT;
    static final Standings NONE = new Standings(0, new double[Cohorts.COUNT], new int[STEPS], 1);

    final int tick;
    private final float[] tops = new float[STEPS];
    private final float[] shares = new float[STEPS];

    /**
     * Counts from the top, so that rows without a cell come last, and cells whose rows went unnoticed fall off the end.
     *
     * @param residents the resident cells of each step in a sample
     * @param rows how many rows that sample stands for
     */
    Standings(int tick, double[] worths, int[] residents, double rows) {
        this.tick = tick;
        long[] byWorth = new long[Cohorts.COUNT];
        for (int cohort = 0; cohort < Cohorts.COUNT; cohort++) {
            byWorth[cohort] = (long) Float.floatToIntBits((float) worths[cohort]) << Integer.SIZE | cohort;
        }
        Arrays.sort(byWorth);
        float top = 1;
        for (int i = Cohorts.COUNT - 1; i >= 0; i--) {
            int firstStep = (int) byWorth[i] * STEPS_PER_COHORT;
            for (int step = firstStep; step < firstStep + STEPS_PER_COHORT; step++) {
                tops[step] = top;
                shares[step] = (float) (residents[step] / rows);
                top -= shares[step];
            }
        }
    }

    static int stepOf(int cell, int tick) {
        int age = Cell.age(cell, tick);
        int band = Cohorts.bandOf(age);
        int withinBand = ((age - Cohorts.firstAge(band)) * STEPS_PER_COHORT) >> Cohorts.ageBits(band);
        return Cohorts.of(Cell.reuses(cell), band) * STEPS_PER_COHORT + withinBand;
    }

    /** Returns the best standing in a cell's step. */
    float best(int cell) {
        return tops[stepOf(cell, tick)];
    }

    /** Returns a key's standing. Within a step it is by lot, drawn anew in each tick. */
    float of(int cell, long hash) {
        int step = stepOf(cell, tick);
        int lot = ((int) (hash >>> 40) * (2 * tick + 1)) & 0xFF;
        return tops[step] - shares[step] * lot / 0x100;
    }
}
