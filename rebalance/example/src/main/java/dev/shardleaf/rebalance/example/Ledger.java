package dev.shardleaf.rebalance.example;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** What the nodes have acknowledged, and what they hold at the end. Thread-safe. */
final class Ledger {
    /** The pause is the longest between two acknowledgements in one partition. */
    record Phase(long acknowledged, long unconfirmed, long pauseMillis) {}

    private record Place(int partition, long place) {}

    private final List<Link> acknowledged = new ArrayList<>();
    private final Map<Link, Integer> copies = new HashMap<>();
    private final long[] counts = new long[Chains.PARTITIONS];
    private final long[] lastNanos = new long[Chains.PARTITIONS];
    private int beforePhase;
    private long unconfirmed;
    private long pauseNanos;

    synchronized void acknowledged(Link link) {
        long now = System.nanoTime();
        if (counts[link.partition()]++ > 0) {
            pauseNanos = Math.max(pauseNanos, now - lastNanos[link.partition()]);
        }
        lastNanos[link.partition()] = now;
        acknowledged.add(link);
    }

    synchronized void unconfirmed() {
        unconfirmed++;
    }

    synchronized void held(Link link) {
        copies.merge(link, 1, Integer::sum);
    }

    /** Returns how many writes each partition has acknowledged. */
    synchronized long[] counts() {
        return Arrays.copyOf(counts, counts.length);
    }

    synchronized Phase endPhase() {
        Phase phase =
                new Phase(acknowledged.size() - beforePhase, unconfirmed, TimeUnit.NANOSECONDS.toMillis(pauseNanos));
        beforePhase = acknowledged.size();
        unconfirmed = 0;
        pauseNanos = 0;
        return phase;
    }

    synchronized int total() {
        return acknowledged.size();
    }

    /** Counts the acknowledged writes of which the nodes hold fewer copies than this. */
    synchronized long withFewerCopiesThan(int wanted) {
        return acknowledged.stream()
                .filter(link -> copies.getOrDefault(link, 0) < wanted)
                .count();
    }

    /** Counts the places in the chains about which acknowledged writes disagree. Each speaks for its own place and the one before. */
    synchronized long forks() {
        Map<Place, Set<Long>> ids = new HashMap<>();
        for (Link link : acknowledged) {
            ids.computeIfAbsent(new Place(link.partition(), link.place()), unused -> new HashSet<>())
                    .add(link.id());
            ids.computeIfAbsent(new Place(link.partition(), link.place() - 1), unused -> new HashSet<>())
                    .add(link.previous());
        }
        return ids.values().stream().filter(rivals -> rivals.size() > 1).count();
    }
}
