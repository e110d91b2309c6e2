package dev.shardleaf.internal.meters;

import java.util.HashSet;
import java.util.Set;

/** Sums the counts of a store's tables, and keeps those of dropped ones, so that no sum ever falls. Thread-safe. */
public final class StoreMeters {
    private final Set<Meters> live = new HashSet<>();

    private Meters.Reading retired = Meters.Reading.NOTHING;

    public synchronized void add(Meters table) {
        live.add(table);
    }

    public synchronized void retire(Meters table) {
        live.remove(table);
        retired = retired.plus(table);
    }

    public synchronized Meters.Reading read() {
        Meters.Reading sum = retired;
        for (Meters table : live) {
            sum = sum.plus(table);
        }
        return sum;
    }
}
