package dev.shardleaf.core.internal.page;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Numbers a pool's owners. Each clear, transfer or bulk load makes one for every partition, so in a long life the numbers go
 * round. None is zero, which marks a free page. Thread-safe.
 */
final class OwnerIds {
    private final int maxId;
    private final AtomicInteger lastPassing = new AtomicInteger();

    // Guarded by this. No one can say when the last reader has left an owner, but the garbage collector can.
    private final Set<Integer> held = Collections.newSetFromMap(new WeakHashMap<>());
    private int last;

    OwnerIds(int maxId) {
        this.maxId = maxId;
    }

    /** Returns a positive id, which no one else gets while the returned object is reachable. */
    synchronized Integer take() {
        Integer id;
        do {
            last = last % maxId + 1;
            id = last;
        } while (!held.add(id));
        return id;
    }

    /** Returns a negative id for an owner of old versions. Those come and go too fast to be tracked, and a round of 2^31 outlasts any useful snapshot. */
    Integer takePassing() {
        return lastPassing.incrementAndGet() | Integer.MIN_VALUE;
    }
}
