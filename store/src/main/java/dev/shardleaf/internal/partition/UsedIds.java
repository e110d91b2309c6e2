package dev.shardleaf.internal.partition;

import dev.shardleaf.internal.changes.ChangeHook;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A bound on the ids that were ever generated for one partition, in any store. It only rises, also when the partition
 * is cleared or dropped, and it travels ahead of the rows that it covers. Thread-safe.
 */
public final class UsedIds {
    /** More ids than an owner is likely to have used without its backup hearing of them. */
    private static final long UNSEEN = 1L << 32;

    private static final long MAX_SKIP = 1L << 44;

    private final LocalPartition partition;
    private final AtomicLong bound = new AtomicLong();

    UsedIds(LocalPartition partition) {
        this.partition = partition;
    }

    /** Returns a number above every id that was used, or 0. */
    public long bound() {
        return bound.get();
    }

    /** Raises the bound, and tells the hooks. The caller has its turn if writers take turns, or keeps them out. */
    public void raiseTo(long wanted) {
        long newBound = Math.min(wanted, IdCounter.LIMIT);
        if (newBound > bound() && bound.getAndAccumulate(newBound, Math::max) < newBound) {
            partition.journal().idsUsed(newBound);
            for (ChangeHook hook : partition.watchers.hooks()) {
                hook.idsUsed(newBound);
            }
        }
    }

    /** Takes the bound that a recovery has found. */
    public void restore(long found) {
        bound.set(Math.min(found, IdCounter.LIMIT));
    }

    /**
     * Allows for ids that another owner used, and of which no word has come. That owner may have skipped from the same
     * bound, so the skip is random.
     */
    void skipUnseen() {
        raiseTo(bound() + ThreadLocalRandom.current().nextLong(UNSEEN, MAX_SKIP));
    }

    /** Makes this store's writers go on above the bound. Call it before they can write to the partition. */
    void adopt() {
        partition.table().ids().raiseFloor(bound());
    }
}
