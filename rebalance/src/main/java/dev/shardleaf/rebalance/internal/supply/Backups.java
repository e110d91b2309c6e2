package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.transfer.TransferTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The callers who wait for followers to reach a position. */
final class Backups {
    private record Key(TransferTable table, int partition) {}

    private record Waiter(Lineage lineage, long position, int copies, CompletableFuture<Void> applied) {}

    private final Collection<SupplySession> sessions;
    private final Map<Key, List<Waiter>> waiters = new HashMap<>();

    /** Takes a live view of the supplier's sessions. */
    Backups(Collection<SupplySession> sessions) {
        this.sessions = sessions;
    }

    void await(TransferTable table, int partition, long position, int copies, CompletableFuture<Void> applied) {
        Key key = new Key(table, partition);
        Waiter waiter = new Waiter(table.lineage(partition), position, copies, applied);
        if (!settle(key, waiter)) {
            waiters.computeIfAbsent(key, unused -> new ArrayList<>()).add(waiter);
        }
    }

    /** A follower has applied more of the partition. */
    void advanced(TransferTable table, int partition) {
        Key key = new Key(table, partition);
        List<Waiter> waiting = waiters.get(key);
        if (waiting != null) {
            waiting.removeIf(waiter -> settle(key, waiter));
        }
    }

    /** Completes the waiter if enough followers have its position. Returns whether it is done. */
    private boolean settle(Key key, Waiter waiter) {
        int copies = 0;
        for (SupplySession session : sessions) {
            if (session.hasApplied(key.table(), key.partition(), waiter.position())) {
                copies++;
            }
        }
        if (copies >= waiter.copies() && key.table().keeps(key.partition(), waiter.lineage(), waiter.position())) {
            waiter.applied().complete(null);
        }
        return waiter.applied().isDone();
    }

    /** Forgets those who have timed out or cancelled. */
    void sweep() {
        for (List<Waiter> waiting : waiters.values()) {
            waiting.removeIf(waiter -> waiter.applied().isDone());
        }
        waiters.values().removeIf(List::isEmpty);
    }

    void failAll(RuntimeException cause) {
        for (List<Waiter> waiting : waiters.values()) {
            waiting.forEach(waiter -> waiter.applied().completeExceptionally(cause));
        }
        waiters.clear();
    }
}
