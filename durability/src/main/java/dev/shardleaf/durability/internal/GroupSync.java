package dev.shardleaf.durability.internal;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Group commit. Of those who want the log synced, one leads: it syncs all that has been appended, for all of them. Those
 * who come meanwhile wait, and one of them leads the next group.
 */
final class GroupSync {
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition resigned = lock.newCondition();
    private boolean led;
    private volatile long synced;

    long synced() {
        return synced;
    }

    /** Returns false once so many appends are synced, or true if the caller is now the leader, and must {@link #resign}. */
    boolean lead(long target) {
        lock.lock();
        try {
            while (led && synced < target) {
                resigned.awaitUninterruptibly();
            }
            led |= synced < target;
            return synced < target;
        } finally {
            lock.unlock();
        }
    }

    /** Waits until the caller is the leader, however much is synced. */
    void leadAnyway() {
        lead(Long.MAX_VALUE);
    }

    /** Lets another lead, with so many appends now synced. */
    void resign(long reached) {
        lock.lock();
        try {
            synced = Math.max(synced, reached);
            led = false;
            resigned.signalAll();
        } finally {
            lock.unlock();
        }
    }
}
