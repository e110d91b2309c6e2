package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.Timed;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;

/** What the cluster's tables must hold: every row that was acknowledged and has not expired. Thread-safe. */
final class Model {
    private final Map<Key, Timed<String>> rows = new ConcurrentSkipListMap<>();
    private final Set<Key> generated = ConcurrentHashMap.newKeySet();

    Timed<String> get(Key key) {
        return rows.get(key);
    }

    NavigableMap<Key, Timed<String>> copy(Predicate<Key> wanted) {
        NavigableMap<Key, Timed<String>> copy = new TreeMap<>();
        rows.forEach((key, row) -> {
            if (wanted.test(key)) {
                copy.put(key, row);
            }
        });
        return copy;
    }

    /** Takes over what a call did. A null row is a removal. */
    void apply(Map<Key, Timed<String>> changed) {
        changed.forEach(this::set);
    }

    void noteGenerated(Key key) {
        assertTrue(generated.add(key), () -> key + " was generated twice.");
    }

    void expire(Instant now) {
        rows.values().removeIf(row -> !row.deadline().isAfter(now));
    }

    void remove(Key key) {
        rows.remove(key);
    }

    private void set(Key key, Timed<String> row) {
        rows.compute(key, (unused, old) -> row);
    }
}
