package dev.shardleaf.internal.meters;

import java.util.HashSet;
import java.util.Set;

/** Sums the counts of a store's tables, and keeps those of dropped ones, so that no sum ever falls. Thread-safe. */
public final class StoreMeters {
    private final Set<Meters> live = new HashSet<>();
    private final Meters retired = new Meters();

    public synchronized void add(Meters table) {
        live.add(table);
    }

    public synchronized void retire(Meters table) {
        live.remove(table);
        retired.addAll(table);
    }

    public synchronized Meters read() {
        Meters sum = new Meters();
        sum.addAll(retired);
        live.forEach(sum::addAll);
        return sum;
    }
}
