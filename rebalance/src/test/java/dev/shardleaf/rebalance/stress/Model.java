package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.Timed;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;

/** What the cluster's tables must hold: every row that was acknowledged and has not expired. Thread-safe. */
final class Model {
    /** What one call did. A null row is a removal. */
    record Change(Map<Key, Timed<String>> rows, boolean atomic) {}

    private final Map<Key, Timed<String>> rows = new ConcurrentSkipListMap<>();
    private final Queue<Change> inDoubt = new ConcurrentLinkedQueue<>();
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

    void apply(Change change) {
        change.rows().forEach(this::set);
    }

    /** Notes a change that was not acknowledged before its node crashed. */
    void doubt(Change change) {
        inDoubt.add(change);
    }

    /** Takes over what a recovered node has kept of the changes in doubt, and checks that none of the atomic ones is torn. */
    void settleDoubts(Node node, Predicate<Key> mayBeEvicted) {
        for (Change change; (change = inDoubt.poll()) != null; ) {
            Set<Boolean> outcomes = new HashSet<>();
            change.rows().forEach((key, row) -> {
                boolean kept = Objects.equals(node.read(key), row);
                if (!Objects.equals(get(key), row) && !mayBeEvicted.test(key)) {
                    outcomes.add(kept);
                }
                if (kept) {
                    set(key, row);
                }
            });
            assertFalse(change.atomic() && outcomes.size() > 1, "The crash kept part of an atomic change.");
        }
    }

    void noteGenerated(Key key) {
        assertTrue(generated.add(key), () -> key + " was generated twice.");
    }

    void expire(Instant now) {
        rows.values().removeIf(row -> !row.deadline().isAfter(now));
    }

    /** Removes the rows of these keys, and returns how many there were. */
    int removeIf(Predicate<Key> doomed) {
        int before = rows.size();
        rows.keySet().removeIf(doomed);
        return before - rows.size();
    }

    private void set(Key key, Timed<String> row) {
        rows.compute(key, (unused, old) -> row);
    }
}
