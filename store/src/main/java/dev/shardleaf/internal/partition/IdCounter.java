package dev.shardleaf.internal.partition;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Deals out a table's ids in this store, in blocks. Thread-safe.
 *
 * <p>Stores need not agree on a counter. An id maps to one partition, only its owner may use the id, and a partition
 * brings its {@link UsedIds} along. A store that comes to own one raises its floor past those.
 */
public final class IdCounter {
    /** Ids are from 1 and less than this, which leaves room to add to them without overflow. */
    public static final long LIMIT = 1L << 62;

    private final AtomicLong next = new AtomicLong(1);
    private final AtomicLong floor = new AtomicLong();

    /** Returns the first of {@code count} ids that no other writer holds. They may reach past the limit. */
    public long reserve(long count) {
        while (true) {
            long seen = next.get();
            long first = Math.max(seen, floor());
            if (first >= LIMIT || next.compareAndSet(seen, first + count)) {
                return first;
            }
        }
    }

    /** Takes back the unused end of a block, if no later block is out. */
    public void giveBack(long from, long to) {
        next.compareAndSet(to, from);
    }

    /** Returns the least id that may still be used. Those below are void, also in blocks that are out. */
    public long floor() {
        return floor.get();
    }

    void raiseFloor(long id) {
        floor.accumulateAndGet(id, Math::max);
    }
}
