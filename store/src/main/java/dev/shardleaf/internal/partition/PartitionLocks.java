package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.sync.Backoff;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.Gate;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one partition's writers from each other, and from changes of its state.
 *
 * <ul>
 *   <li>A writer <i>pins</i> the partition for its whole operation. Pins are shared, and an {@link ExclusiveLock} waits until there are
 *       none.
 *   <li>The <i>turn</i> is a mutex. Writers take it only where their order matters: while the partition is journaled, watched, evicting
 *       or being received. Elsewhere they work side by side, each under the locks of its index pages. An exclusive lock has the turn too,
 *       so those who make room need nothing else.
 *   <li>A <i>fence</i> is put up by a closure whose result waits for a page. No one else
 *       decides on a key meanwhile, so the result stays right and the closure need not run again.
 * </ul>
 */
public final class PartitionLocks {
    /** What the holder of the turn lets be done to the partition while it waits for room. */
    public enum Loan {
        NONE,
        /** It has changes that the journal must get in one piece, so no removal may be recorded in between. */
        MOVE_ROWS,
        MOVE_OR_REMOVE_ROWS
    }

    @SuppressWarnings("serial") // It is never serialised.
    private static final class Turn extends ReentrantLock {
        @Nullable
        Thread holder() {
            return getOwner();
        }
    }

    final Gate pins = new Gate("Partitions are never closed.");

    /** The thread that has the exclusive lock, if any. Other threads may read a stale value, but never their own. */
    @Nullable
    Thread exclusiveHolder;

    private final LocalPartition partition;
    private final Turn turn = new Turn();
    private final AtomicInteger fences = new AtomicInteger();
    private volatile Loan loan = Loan.NONE;

    PartitionLocks(LocalPartition partition) {
        this.partition = partition;
    }

    public void pin() {
        pins.enter();
    }

    public void unpin() {
        pins.leave();
    }

    public ReentrantLock turn() {
        return turn;
    }

    public @Nullable Thread turnHolder() {
        return turn.holder();
    }

    /** For a pinned writer: waits for the turn if writers take it here. */
    @SuppressWarnings("LockNotBeforeTry")
    public void takeTurnIfOrdered() {
        if (partition.isOrdered()) {
            turn.lock();
        }
    }

    /** Queues for the turn without keeping it, so that a writer can wait before it takes working memory. The caller holds no lock. */
    @SuppressWarnings("LockNotBeforeTry")
    public void awaitFreeTurn() {
        if (turn.isLocked() && (partition.isOrdered() || exclusiveHolder != null)) {
            Closures.admitWrite(partition.table().pool());
            turn.lock();
            turn.unlock();
        }
    }

    /** Ends what {@link #takeTurnIfOrdered} began. */
    public void endAnyTurn() {
        if (turn.isHeldByCurrentThread()) {
            turn.unlock();
        }
    }

    /** Runs an action inside the write gate, pinned and with the turn. */
    public void inTurn(Runnable action) {
        partition.table().enterWrite();
        try {
            pin();
            try {
                turn.lock();
                try {
                    partition.table().pool().writeGate().checkNotFailed(); // Its last holder may have been cut short.
                    action.run();
                    partition.table().pool().writeGate().checkNotFailed(); // A stop keeps changes from being recorded.
                } finally {
                    turn.unlock();
                }
            } finally {
                unpin();
            }
        } finally {
            partition.table().leaveWrite();
        }
    }

    /** Runs a change under an {@link ExclusiveLock}. */
    public void exclusively(Runnable change) {
        ExclusiveLock.run(List.of(partition), change);
    }

    public int fences() {
        return fences.get();
    }

    /** Puts up one more fence, or takes one down. */
    public void addFences(int count) {
        fences.addAndGet(count);
    }

    /** Waits until no fence is up. The caller holds no index lock. */
    public void awaitNoFence() {
        for (int round = 0; fences() > 0; ) {
            round = Backoff.pause(round);
        }
    }

    public Loan loan() {
        return loan;
    }

    public void setLoan(Loan newLoan) {
        loan = newLoan;
    }
}
