package dev.shardleaf.rebalance.stress;

import java.util.EnumMap;
import java.util.Map;

/** Counts what the rounds have reached, so that a test can tell that they still reach it. Thread-safe. */
final class Tally {
    enum Event {
        STEP,
        RACE,
        CRASH_AMID_A_STEP,
        CRASH_BETWEEN_STEPS,
        CHANGE_IN_DOUBT,
        EVICTION,
        FULL_STORE,
        COMMIT,
        CONFLICT,
        VIEW_CHECKED,
        VIEW_GIVEN_UP,
        BACKUP_CHECKED,
        HANDOFF
    }

    private final Map<Event, Long> counts = new EnumMap<>(Event.class);

    synchronized void count(Event event) {
        counts.merge(event, 1L, Long::sum);
    }

    synchronized boolean hasSeenAll() {
        return counts.size() == Event.values().length;
    }

    @Override
    public synchronized String toString() {
        return counts.toString();
    }
}
