package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.rebalance.internal.wire.SectionKind;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;

/**
 * The callers who wait until the copies have every write that the supplier finished before their call. Each gets a
 * mark, a rising number. The demander sends the latest in a SYNC, and the supplier echoes it behind all that it has
 * queued. One mark is in flight at a time.
 */
final class CatchUp {
    private record Waiter(long mark, CompletableFuture<Void> caughtUp) {}

    private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
    private long drawn;
    private long requested;
    private long echoed;

    void add(CompletableFuture<Void> caughtUp) {
        waiters.removeIf(waiter -> waiter.caughtUp().isDone());
        waiters.addLast(new Waiter(++drawn, caughtUp));
    }

    void restart() {
        requested = 0;
        echoed = 0;
    }

    void echoed(long mark) {
        echoed = Math.max(echoed, Math.min(mark, requested));
    }

    void step(DemandSession session) {
        if (waiters.isEmpty() || !session.isComplete()) {
            return;
        }
        while (!waiters.isEmpty() && waiters.getFirst().mark() <= echoed) {
            waiters.removeFirst().caughtUp().complete(null);
        }
        if (!waiters.isEmpty() && requested == echoed) {
            requested = drawn;
            session.requests().add(SectionKind.SYNC, 0, 0).value(requested);
        }
    }
}
