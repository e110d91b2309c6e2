package dev.shardleaf.rebalance.stress;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Counts what the rounds have reached, so that a test can tell that they still reach it. Thread-safe. */
final class Tally {
    enum Event {
        STEP,
        RACE,
        CRASH_AMID_A_STEP,
        CRASH_BETWEEN_STEPS,
        CHANGE_IN_DOUBT,
        BACKGROUND_CRASH_KEPT_NONE,
        BACKGROUND_CRASH_KEPT_A_PART,
        EVICTION,
        EVICTED_KEY_CONFIRMED_BY_LISTENER,
        MISS_CONFIRMED_AS_EVICTION,
        FULL_DISK,
        CRASH_ON_A_FULL_DISK,
        WRITE_AFTER_A_FULL_DISK,
        FULL_STORE,
        COMMIT,
        CONFLICT,
        VIEW_CHECKED,
        VIEW_GIVEN_UP,
        BACKUP_CHECKED,
        BACKUP_CHECKED_AFTER_EVICTION,
        BACKUP_CHECKED_AFTER_EVICTION_IN_CATCH_UP,
        HANDOFF
    }

    private final Map<Event, Long> counts = new EnumMap<>(Event.class);

    synchronized void count(Event event) {
        counts.merge(event, 1L, Long::sum);
    }

    synchronized List<Event> unseen() {
        return Arrays.stream(Event.values())
                .filter(event -> !counts.containsKey(event))
                .toList();
    }

    @Override
    public synchronized String toString() {
        return counts.toString();
    }
}
