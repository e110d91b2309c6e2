package dev.shardleaf.internal.meters;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;

/** A table's counts. They are adders, which stripe themselves as soon as two threads meet in one. Thread-safe. */
@SuppressWarnings("EnumOrdinal")
public final class Meters {
    private static final int COUNTS = Count.values().length;

    private final LongAdder[] adders = new LongAdder[COUNTS];

    public Meters() {
        Arrays.setAll(adders, count -> new LongAdder());
    }

    /** Call it once for a batch, not for each of its rows. */
    public void add(Count count, long amount) {
        if (amount != 0) {
            adders[count.ordinal()].add(amount);
        }
    }

    public Reading read() {
        return Reading.NOTHING.plus(this);
    }

    /** The counts of one moment. Immutable. */
    public static final class Reading {
        static final Reading NOTHING = new Reading();

        private final long[] counts = new long[COUNTS];

        public long of(Count count) {
            return counts[count.ordinal()];
        }

        Reading plus(Meters meters) {
            Reading sum = new Reading();
            Arrays.setAll(sum.counts, count -> counts[count] + meters.adders[count].sum());
            return sum;
        }
    }
}
