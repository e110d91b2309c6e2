package dev.shardleaf.internal.meters;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;

/** A table's counts. They are adders, which stripe themselves as soon as two threads meet in one. Thread-safe. */
@SuppressWarnings("EnumOrdinal")
public final class Meters {
    private final LongAdder[] adders = new LongAdder[Count.values().length];

    public Meters() {
        Arrays.setAll(adders, count -> new LongAdder());
    }

    /** Call it once for a batch, not for each of its rows. */
    public void add(Count count, long amount) {
        if (amount != 0) {
            adders[count.ordinal()].add(amount);
        }
    }

    public long sum(Count count) {
        return adders[count.ordinal()].sum();
    }

    void addAll(Meters other) {
        for (Count count : Count.values()) {
            add(count, other.sum(count));
        }
    }
}
