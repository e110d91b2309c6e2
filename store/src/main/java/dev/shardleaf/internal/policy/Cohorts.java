package dev.shardleaf.internal.policy;

/**
 * Sorts keys into cohorts, by how often they were reused and how long ago they were last used. Ages are kept to two
 * significant bits, so the bands of ages are 0, 1, 2, 3, 4-5, 6-7, 8-11, 12-15 and so on.
 */
final class Cohorts {
    static final int BANDS = bandOf(Cell.MAX_AGE) + 1;
    static final int COUNT = (Cell.MAX_REUSES + 1) * BANDS;

    private Cohorts() {}

    static int ofCell(int cell, int tick) {
        return of(Cell.reuses(cell), bandOf(Cell.age(cell, tick)));
    }

    static int of(int reuses, int band) {
        return reuses * BANDS + band;
    }

    /** Returns the least age of a band. */
    static int firstAge(int band) {
        return (band - 2 * ageBits(band)) << ageBits(band);
    }

    /** Returns in how many low bits the ages of a band differ. */
    static int ageBits(int band) {
        return Math.max(0, band / 2 - 1);
    }

    static int bandOf(int age) {
        int droppedBits = Math.max(0, Integer.SIZE - 2 - Integer.numberOfLeadingZeros(age));
        return 2 * droppedBits + (age >> droppedBits);
    }
}
