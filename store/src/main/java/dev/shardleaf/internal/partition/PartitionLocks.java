package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.sync.Gate;
import dev.shardleaf.internal.room.RoomMaker;
import dev.shardleaf.internal.threads.Crew;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What keeps one partition's writers from each other, and from changes of its state.
 *
 * <p>A writer <i>pins</i> the partition for its whole operation. Pins are shared, and whatever changes the state, the
 * data or the hooks waits until there are none. Pinned writers work side by side, unless something needs their order:
 * while the partition is journaled, watched, evicting or being received, they <i>take turns</i>.
 *
 * <p>Whoever is waiting for pins to end may be waiting for a writer who needs room, and that room may be here. So rows can still be
 * evicted from a partition that is {@linkplain #shut shut}, until it is {@linkplain #takeOver taken over}.
 */
public final class PartitionLocks {
    private final LocalPartition partition;
    private final RawTable table;
    private final Gate pins = new Gate("Partitions are never closed.");
    private final ReentrantLock turn = new ReentrantLock();

    /** Held with the partition taken over, or in place of a pin by one who makes room. */
    private final ReentrantLock takeover = new ReentrantLock();

    /** The thread that keeps writers out, if any. Other threads may read a stale value, but never their own. */
    private @Nullable Thread exclusiveHolder;

    PartitionLocks(LocalPartition partition, RawTable table) {
        this.partition = partition;
        this.table = table;
    }

    public void pin() {
        pins.enter();
    }

    public void unpin() {
        pins.leave();
    }

    /** For a pinned writer: waits for its turn if writers take turns, and returns whether it must {@link #endTurn}. */
    @SuppressWarnings("LockNotBeforeTry")
    public boolean takeTurnIfOrdered() {
        boolean ordered = partition.isOrdered();
        if (ordered) {
            turn.lock();
        }
        return ordered;
    }

    public boolean hasTurn() {
        return turn.isHeldByCurrentThread();
    }

    boolean isTakenOver() {
        return takeover.isLocked();
    }

    /** Returns whether this thread has taken the partition over, or the one that it helps has. */
    boolean isTakenOverByUs() {
        return exclusiveHolder == Crew.chief();
    }

    public void endTurn() {
        turn.unlock();
    }

    /** Lets others have the turn for a moment. */
    @SuppressWarnings("LockNotBeforeTry")
    public void yieldTurn() {
        turn.unlock();
        RoomMaker.pause();
        turn.lock();
    }

    /** Steps in between two writers of a partition that is watched or being received, until {@link #leaveTurn}. */
    @SuppressWarnings("LockNotBeforeTry")
    public void enterTurn() {
        table.enterWrite();
        pin();
        turn.lock();
    }

    public void leaveTurn() {
        turn.unlock();
        unpin();
        table.leaveWrite();
    }

    /** Runs {@code change} while no writer has the partition pinned. Calls may nest. */
    public void exclusively(Runnable change) {
        if (exclusiveHolder == Thread.currentThread()) {
            change.run();
            return;
        }
        table.enterWrite();
        try {
            whileUnpinned(() -> {
                table.checkOpen();
                change.run();
            });
        } finally {
            table.leaveWrite();
        }
    }

    /** Like {@link #exclusively}, for a caller who is inside the write gate. */
    void whileUnpinned(Runnable change) {
        shutOut();
        try {
            change.run();
        } finally {
            letIn();
        }
    }

    /** Waits for the writers to finish, and keeps new ones waiting until this thread calls {@link #letIn}. */
    void shutOut() {
        shut();
        takeOver();
    }

    /** The first half of {@link #shutOut}. A thread that wants several partitions shuts all before it takes any over. */
    public void shut() {
        pins.shut();
    }

    @SuppressWarnings("LockNotBeforeTry")
    public void takeOver() {
        takeover.lock();
        exclusiveHolder = Thread.currentThread();
    }

    public void letIn() {
        if (takeover.isHeldByCurrentThread()) {
            exclusiveHolder = null;
            takeover.unlock();
        }
        pins.reopen();
    }

    /** Runs {@code step} as one more writer, whatever the state. */
    public void asWriter(Consumer<PartitionData> step) {
        table.enterWrite();
        pin();
        try {
            runInTurn(step, takeTurnIfOrdered());
        } finally {
            unpin();
            table.leaveWrite();
        }
    }

    /** Like {@link #asWriter}, for a caller who is inside the write gate. It waits only for its turn, while it is patient. */
    public void tryAsWriter(BooleanSupplier patient, Consumer<PartitionData> step) {
        if (pins.enterIfOpen()) {
            try {
                tryInTurn(patient, step);
            } finally {
                unpin();
            }
        } else if (table.evicts() && !takeover.isHeldByCurrentThread() && takeover.tryLock()) {
            try {
                // Its writers always take turns, so the turn keeps out those who are still here.
                tryInTurn(patient, step);
            } finally {
                takeover.unlock();
            }
        }
    }

    /** Waits for a lock while it is patient, and returns whether it got it. */
    public static boolean await(ReentrantLock lock, BooleanSupplier patient) {
        boolean taken = false;
        boolean interrupted = false;
        while (!taken && patient.getAsBoolean()) {
            try {
                taken = lock.tryLock(1, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return taken;
    }

    private void tryInTurn(BooleanSupplier patient, Consumer<PartitionData> step) {
        boolean ordered = partition.isOrdered();
        if (!ordered || turn.tryLock() || await(turn, patient)) {
            runInTurn(step, ordered);
        }
    }

    private void runInTurn(Consumer<PartitionData> step, boolean inTurn) {
        try {
            step.accept(partition.holding().data());
        } finally {
            if (inTurn) {
                endTurn();
            }
        }
    }
}
