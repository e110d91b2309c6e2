package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.rebalance.TransferException;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The partitions that have failed by themselves, while their transfer went on. Thread-safe. */
final class FailedPartitions {
    private final SortedMap<Integer, String> reasons = new TreeMap<>();

    synchronized void add(int partition, String reason) {
        reasons.put(partition, reason);
    }

    synchronized boolean isFirst() {
        return reasons.size() == 1;
    }

    synchronized void forget(int partition) {
        reasons.remove(partition);
    }

    synchronized SortedMap<Integer, String> all() {
        return Collections.unmodifiableSortedMap(new TreeMap<>(reasons));
    }

    /** Returns what to tell a caller, or null. A backup that has failed counts until the host drops or promotes it. */
    synchronized @Nullable TransferException describe(Copies copies) {
        List<Integer> failed = reasons.keySet().stream()
                .filter(partition -> !copies.get(partition).counted
                        || copies.get(partition).intakes.isBackup())
                .toList();
        if (failed.isEmpty()) {
            return null;
        }
        String others =
                failed.size() == 1 ? "" : " %d more have failed: see failedPartitions().".formatted(failed.size() - 1);
        return new TransferException(reasons.get(failed.get(0)) + others);
    }
}
