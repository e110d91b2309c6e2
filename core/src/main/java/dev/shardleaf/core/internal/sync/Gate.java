package dev.shardleaf.core.internal.sync;

import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Lets any number of threads in, until one shuts it and waits for them to leave: a read-write lock that favours the
 * writer and can be closed for good. It is not reentrant, and no wait in it is interruptible.
 *
 * <p>A thread counts itself in and then reads the state; a shutter writes the state and then reads the {@link Headcount}. All four
 * accesses are volatile, so at least one of the two sees the other, as in Dekker's algorithm. And since the shutter reads each departure,
 * it sees all that was done inside.
 */
public final class Gate {
    private enum State {
        OPEN,
        SHUT,
        CLOSED
    }

    /** Commits and the snapshots that wait for them shut gates for less than this, and parking would take as long again. */
    private static final long BRIEF_NANOS = 200_000;

    private final Headcount inside = new Headcount();

    /** Held while the gate is shut. It is fair, so that shutting it again and again starves no one. */
    private final ReentrantLock keeper = new ReentrantLock(true);

    private final String closedMessage;
    private volatile State state = State.OPEN;
    private volatile @Nullable Throwable failure;

    public Gate(String closedMessage) {
        this.closedMessage = closedMessage;
    }

    /** Waits while the gate is shut, and throws {@link IllegalStateException} once it is closed. */
    public void enter() {
        if (!tryEnter()) {
            throw refusal();
        }
    }

    /** Never waits: returns false if the gate is shut or closed. */
    public boolean enterIfOpen() {
        if (state == State.OPEN) {
            inside.arrive();
            if (state == State.OPEN) {
                return true;
            }
            inside.depart();
        }
        return false;
    }

    /** Waits while the gate is shut, and returns false once it is closed. */
    public boolean tryEnter() {
        if (enterIfOpen()) {
            return true;
        }
        if (isClosed()) {
            return false;
        }
        lockKeeper();
        try {
            if (isClosed()) {
                return false;
            }
            inside.arrive();
            return true;
        } finally {
            keeper.unlock();
        }
    }

    public void leave() {
        inside.depart();
    }

    /** Keeps new threads waiting until {@link #reopen}, and returns when no one is inside. */
    public void shut() {
        beginShutting();
        awaitEmpty();
    }

    /** Like {@link #shut}, but if someone is still inside after this long, it opens the gate again and returns false. */
    public boolean tryShut(long patienceNanos) {
        beginShutting();
        long start = System.nanoTime();
        for (int round = 0; !inside.isZero(); ) {
            long waitedNanos = System.nanoTime() - start;
            if (waitedNanos > patienceNanos) {
                reopen();
                return false;
            }
            round = waitedNanos < BRIEF_NANOS ? Backoff.pauseAwake(round) : Backoff.pause(round);
        }
        return true;
    }

    public void reopen() {
        state = State.OPEN;
        if (failure != null) {
            state = State.CLOSED;
        }
        keeper.unlock();
    }

    /** Refuses new threads for good, with this cause. It neither waits nor allocates, so it works with the heap exhausted. */
    public synchronized void fail(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
        state = State.CLOSED;
    }

    public boolean hasFailed() {
        return failure != null;
    }

    /** Refuses new threads for good, and returns when no one is inside. */
    public void close() {
        if (failure == null) { // Or else it is closed already, and the keeper may have been cut short.
            keeper.lock();
            try {
                state = State.CLOSED;
            } finally {
                keeper.unlock();
            }
        }
        awaitEmpty();
    }

    public boolean isClosed() {
        return state == State.CLOSED || failure != null;
    }

    public void checkNotClosed() {
        if (isClosed()) {
            throw refusal();
        }
    }

    public void checkNotFailed() {
        if (failure != null) {
            throw refusal();
        }
    }

    private IllegalStateException refusal() {
        Throwable cause = failure;
        return cause == null
                ? new IllegalStateException(closedMessage)
                : new IllegalStateException(
                        "A write was cut short by " + cause
                                + ", so what is in memory can no longer be trusted. Close the store"
                                + " and open it again. A directory has every write that was acknowledged.",
                        cause);
    }

    private void awaitEmpty() {
        for (int round = 0; !inside.isZero(); ) {
            round = Backoff.pause(round);
        }
    }

    @SuppressWarnings("LockNotBeforeTry")
    private void beginShutting() {
        checkNotClosed();
        lockKeeper();
        if (isClosed()) {
            keeper.unlock();
            throw refusal();
        }
        state = State.SHUT;
    }

    /** Stays awake at first, unless others are in line already. */
    @SuppressWarnings("LockNotBeforeTry")
    private void lockKeeper() {
        if (keeper.isLocked() && !keeper.isHeldByCurrentThread()) {
            long start = System.nanoTime();
            int round = 0;
            while (keeper.isLocked() && !keeper.hasQueuedThreads() && System.nanoTime() - start < BRIEF_NANOS) {
                round = Backoff.pauseAwake(round);
            }
        }
        keeper.lock();
    }
}
