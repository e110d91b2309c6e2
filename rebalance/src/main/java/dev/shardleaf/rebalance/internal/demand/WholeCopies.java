package dev.shardleaf.rebalance.internal.demand;

import java.util.ArrayList;
import java.util.List;

/**
 * The copies that have all their rows, and wait to become complete together. In a directory that takes three syncs, however many they are.
 * They stay {@code MOVING} and take their changes meanwhile.
 */
final class WholeCopies {
    private static final long MAX_BYTES = 32 << 20;
    private static final long NEVER = Long.MAX_VALUE;
    private static final int MAX_COPIES = 256;
    private static final long MAX_WAIT_NANOS = 250_000_000;

    private final List<Copy> waiting = new ArrayList<>();
    private long bytes;
    private long dueAt = NEVER;

    /** Adds a copy, and returns whether all should be completed now. */
    boolean add(Copy copy) {
        waiting.add(copy);
        return bytes >= MAX_BYTES || waiting.size() >= MAX_COPIES || !copy.intakes.mayWaitForOthers(4 * MAX_BYTES);
    }

    /** Counts rows that have come since the last {@link #takeAll}. */
    void countBytes(int rowBytes) {
        bytes += rowBytes;
    }

    int size() {
        return waiting.size();
    }

    /** Returns the nanoseconds until the copies have waited long enough, since the first call that found any. */
    long untilDue(long now) {
        if (dueAt == NEVER && !waiting.isEmpty()) {
            dueAt = now + MAX_WAIT_NANOS;
        }
        return dueAt - now;
    }

    List<Copy> takeAll() {
        List<Copy> all = new ArrayList<>(waiting);
        waiting.clear();
        bytes = 0;
        dueAt = NEVER;
        return all;
    }
}
