package dev.shardleaf.internal.policy;

import java.util.Arrays;

/** Where the rows of each cohort stand among all rows during one tick, from 0, the first to go, to 1. Immutable. */
final class Standings {
    static final Standings NONE = new Standings(0, new double[Cohorts.COUNT], new int[Cohorts.COUNT], 1);

    final int tick;
    private final float[] tops = new float[Cohorts.COUNT];
    private final float[] shares = new float[Cohorts.COUNT];

    /**
     * Counts from the top, so that rows without a cell come last, and cells whose rows went unnoticed fall off the end.
     *
     * @param residents the resident cells of each cohort in a sample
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
            int cohort = (int) byWorth[i];
            tops[cohort] = top;
            shares[cohort] = (float) (residents[cohort] / rows);
            top -= shares[cohort];
        }
    }

    /** Returns the best standing in a cell's cohort. */
    float ofCohort(int cell) {
        return tops[Cohorts.ofCell(cell, tick)];
    }

    /** Returns a key's standing. Within a cohort the oldest go first, and among those of one age it is by lot. */
    float of(int cell, long hash) {
        int cohort = Cohorts.ofCell(cell, tick);
        int band = cohort % Cohorts.BANDS;
        float lot = (((int) (hash >>> 40) * (2 * tick + 1)) & 0xFF) / 256f;
        float seniority = (Cell.age(cell, tick) - Cohorts.firstAge(band) + lot) / Cohorts.ages(band);
        return tops[cohort] - shares[cohort] * seniority;
    }
}
