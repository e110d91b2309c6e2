package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.Timed;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The changes that a crash of one node may lose, oldest first: those that were under way, and with {@code BACKGROUND} durability
 * those that were acknowledged since the last sync. Each partition must come back with a prefix of them. Thread-safe.
 */
final class Unsynced {
    /** One call's rows, and those that they replaced. A null row is an absent one. */
    private record Change(
            Client client,
            Map<Key, Timed<String>> before,
            Map<Key, Timed<String>> after,
            boolean atomic,
            boolean acknowledged) {}

    /** Keys whose changes have a known order. Racing clients have none among each other, so each then has its own sequence. */
    private record Sequence(TableKind table, int partition, long lane) {}

    private final List<Change> changes = new ArrayList<>();

    /** Notes a change that the model does not have yet. */
    synchronized void add(Client client, Map<Key, Timed<String>> rows, boolean atomic, boolean acknowledged) {
        Map<Key, Timed<String>> before = new HashMap<>();
        rows.keySet().forEach(key -> before.put(key, client.cluster.model.get(key)));
        changes.add(new Change(client, before, new HashMap<>(rows), atomic, acknowledged));
    }

    /** Notes a sync, after which no crash may lose the changes of these clients. */
    synchronized void synced(Predicate<Client> covered) {
        changes.removeIf(change -> covered.test(change.client()));
    }

    /** Notes that another node has taken over a partition, and must keep all of it. */
    synchronized void handedOff(int partition) {
        for (Change change : changes) {
            change.before().keySet().removeIf(key -> key.partition() == partition);
            change.after().keySet().removeIf(key -> key.partition() == partition);
        }
    }

    /** Checks what the node has recovered, and gives the model the same prefix of each sequence. */
    synchronized void settle(Cluster cluster, Node node) {
        int lanes = changes.stream().anyMatch(change -> change.client().isRacing()) ? Round.LANES : 1;
        List<Outcome> outcomes = changes.stream()
                .flatMap(change -> change.after().keySet().stream())
                .collect(Collectors.groupingBy(
                        key -> new Sequence(key.table(), key.partition(), key.id() % lanes), Collectors.toSet()))
                .values()
                .stream()
                .map(keys -> new Outcome(cluster, node, keys))
                .toList();
        boolean lostSome = false;
        boolean keptSome = false;
        for (int i = 0; i < changes.size(); i++) {
            int index = i;
            boolean mayBeKept = outcomes.stream().allMatch(outcome -> outcome.mayHaveKept(index));
            boolean mayBeLost = outcomes.stream().allMatch(outcome -> outcome.mayHaveLost(index));
            assertTrue(!changes.get(i).atomic() || mayBeKept || mayBeLost, "The crash kept part of an atomic change.");
            lostSome |= changes.get(i).acknowledged() && !mayBeKept;
            keptSome |= changes.get(i).acknowledged() && !mayBeLost;
        }
        if (lostSome) {
            cluster.tally.count(
                    keptSome ? Tally.Event.BACKGROUND_CRASH_KEPT_A_PART : Tally.Event.BACKGROUND_CRASH_KEPT_NONE);
        }
        outcomes.forEach(outcome -> cluster.model.apply(outcome.rows));
        changes.clear();
    }

    /** The prefixes of one sequence that explain its recovered rows. There may be several, as a change can undo another. */
    private final class Outcome {
        private final Node node;
        private final Set<Key> keys;
        private final Instant now;
        private final Map<Key, Timed<String>> found = new TreeMap<>();
        private final BitSet prefixLengths = new BitSet();

        /** The rows after the prefix that needs the fewest evictions to explain what was found. */
        private Map<Key, Timed<String>> rows;

        private long fewestEvictions = Long.MAX_VALUE;

        Outcome(Cluster cluster, Node node, Set<Key> keys) {
            this.node = node;
            this.keys = keys;
            now = cluster.clock.instant();
            keys.forEach(key -> found.put(key, node.read(key)));
            Map<Key, Timed<String>> state = new HashMap<>();
            for (int i = changes.size() - 1; i >= 0; i--) {
                state.putAll(ownLiveRows(changes.get(i).before()));
            }
            for (int length = 0; length < changes.size(); length++) {
                Change next = changes.get(length);
                Map<Key, Timed<String>> written = ownLiveRows(next.after());
                consider(length, state, next.atomic() ? Map.of() : written);
                state.putAll(written);
            }
            consider(changes.size(), state, Map.of());
            if (prefixLengths.isEmpty()) {
                throw new AssertionError("%s has recovered no prefix of its unsynced changes.%s"
                        .formatted(
                                node, found.keySet().stream().map(this::history).collect(Collectors.joining())));
            }
        }

        boolean mayHaveKept(int change) {
            return !isTouchedBy(change) || prefixLengths.nextSetBit(change + 1) >= 0;
        }

        boolean mayHaveLost(int change) {
            return !isTouchedBy(change) || prefixLengths.previousSetBit(change) >= 0;
        }

        private String history(Key key) {
            StringBuilder text = new StringBuilder("\n" + key + " is " + Rows.describe(found.get(key)));
            for (int i = 0; i < changes.size(); i++) {
                Change change = changes.get(i);
                if (change.before().containsKey(key)) {
                    text.append("\n  change %d: %s to %s"
                            .formatted(
                                    i,
                                    Rows.describe(change.before().get(key)),
                                    Rows.describe(change.after().get(key))));
                }
            }
            return text.toString();
        }

        private boolean isTouchedBy(int change) {
            return changes.get(change).after().keySet().stream().anyMatch(keys::contains);
        }

        /** Tries one prefix. The call after it may have been cut short, and have left any of {@code partial}. */
        private void consider(int length, Map<Key, Timed<String>> state, Map<Key, Timed<String>> partial) {
            Map<Key, Timed<String>> candidate = new HashMap<>(found);
            long evictions = 0;
            for (Key key : keys) {
                Timed<String> row = found.get(key);
                if (Objects.equals(row, state.get(key))
                        || (partial.containsKey(key) && Objects.equals(row, partial.get(key)))) {
                    continue;
                }
                if (row != null || !node.mayHaveEvicted(key)) {
                    return;
                }
                candidate.put(key, state.get(key));
                evictions++;
            }
            prefixLengths.set(length);
            if (evictions < fewestEvictions) {
                fewestEvictions = evictions;
                rows = candidate;
            }
        }

        private Map<Key, Timed<String>> ownLiveRows(Map<Key, Timed<String>> all) {
            Map<Key, Timed<String>> own = new HashMap<>();
            all.forEach((key, row) -> {
                if (keys.contains(key)) {
                    own.put(key, row != null && row.deadline().isAfter(now) ? row : null);
                }
            });
            return own;
        }
    }
}
