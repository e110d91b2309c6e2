package dev.shardleaf.internal.raw;

import java.util.HashSet;
import java.util.Set;

/** Sums the counts of a store's tables, and keeps those of dropped ones, so that no sum ever falls. Thread-safe. */
final class StoreMeters {
    private final Set<Meters> live = new HashSet<>();

    private Meters.Reading retired = Meters.Reading.NOTHING;

    synchronized void add(Meters table) {
        live.add(table);
    }

    synchronized void retire(Meters table) {
        live.remove(table);
        retired = retired.plus(table);
    }

    synchronized Meters.Reading read() {
        Meters.Reading sum = retired;
        for (Meters table : live) {
            sum = sum.plus(table);
        }
        return sum;
    }
}
