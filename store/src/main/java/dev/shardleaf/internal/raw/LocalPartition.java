package dev.shardleaf.internal.raw;

import dev.shardleaf.PartitionState;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.Gate;
import dev.shardleaf.core.internal.Hashing;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One partition in this store: its state, its data, and the locks that guard them.
 *
 * <p>A writer <i>pins</i> the partition for its whole operation. Pins are shared, and whatever changes the state, the
 * data or the hooks waits until there are none. Pinned writers work side by side, unless something needs their order:
 * while the partition is watched or being received, they <i>take turns</i>.
 *
 * <p>A reader takes no lock. It reads the {@link Holding}, looks up, and starts again if the holding has been replaced.
 */
public final class LocalPartition {
    private static final ChangeHook[] NO_HOOKS = {};

    /** A state, with the data that it applies to and the intake that is filling it. */
    record Holding(
            PartitionState state,
            PartitionData data,
            @Nullable Intake intake) {
        boolean isReadable() {
            return state != PartitionState.MOVING && state != PartitionState.EVICTED;
        }
    }

    private final RawTable table;
    private final int number;
    private final Gate pins = new Gate("Partitions are never closed.");
    private final ReentrantLock turn = new ReentrantLock();
    private final LongAdder position = new LongAdder();
    private volatile Holding holding;
    private volatile ChangeHook[] hooks = NO_HOOKS;

    LocalPartition(RawTable table, int number, PartitionState state) {
        this.table = table;
        this.number = number;
        this.holding = new Holding(state, new PartitionData(table.pool()), null);
    }

    public RawTable table() {
        return table;
    }

    public int number() {
        return number;
    }

    public PartitionState state() {
        return holding.state();
    }

    public long size() {
        return holding.data().tree.size();
    }

    public long position() {
        return position.sum();
    }

    public long digest() {
        RowScan scan = RowScan.ofPartition(this);
        long digest = 0;
        while (scan.next()) {
            digest += Hashing.digestOf(scan.rows(), scan.row());
        }
        return digest;
    }

    public void own() {
        exclusively(() -> {
            if (state() == PartitionState.MOVING) {
                throw table.refusal(number, state(), "owned");
            }
            endIntake("the partition was made OWNING");
            holding = new Holding(PartitionState.OWNING, holding.data(), null);
        });
    }

    /** Makes an {@code OWNING} partition {@code RENTING}, once its writers have finished. */
    public void seal() {
        exclusively(() -> {
            if (state() != PartitionState.OWNING) {
                throw table.refusal(number, state(), "sealed");
            }
            holding = new Holding(PartitionState.RENTING, holding.data(), null);
        });
    }

    public void drop() {
        exclusively(() -> evict("the partition was dropped"));
    }

    /** Has {@code hook} hear of every later change, and makes writers take turns. The partition must be readable. */
    public void watch(ChangeHook hook) {
        exclusively(() -> {
            readable();
            ChangeHook[] more = Arrays.copyOf(hooks, hooks.length + 1);
            more[hooks.length] = hook;
            hooks = more;
        });
    }

    public void unwatch(ChangeHook hook) {
        exclusively(() ->
                hooks = Arrays.stream(hooks).filter(other -> other != hook).toArray(ChangeHook[]::new));
    }

    /** Runs {@code action} between two writers of a watched partition, so that it sees no change and misses none. */
    public void inTurn(Runnable action) {

        table.enterWrite();
        pin();
        turn.lock();
        try {
            action.run();
        } finally {
            turn.unlock();
            unpin();
            table.leaveWrite();
        }
    }

    /** Runs {@code change} while no writer has the partition pinned. */
    void exclusively(Runnable change) {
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
        pins.shut();
        try {
            change.run();
        } finally {
            pins.reopen();
        }
    }

    /** Empties the partition if it is {@code OWNING}. */
    void clear() {
        exclusively(() -> {
            if (state() == PartitionState.OWNING && size() > 0) {
                replaceData(PartitionState.OWNING, null);
                position.increment();
                for (ChangeHook hook : hooks) {
                    hook.cleared();
                }
            }
        });
    }

    /** Frees everything and makes the partition {@code EVICTED}. No writer may have it pinned. */
    void evict(String why) {
        endIntake(why);
        loseHooks(
                new ShardleafException("Partition %d of table '%s' is gone: %s.".formatted(number, table.name(), why)));
        replaceData(PartitionState.EVICTED, null);
        position.reset();
    }

    /** Starts afresh with no rows. No writer may have the partition pinned. */
    void replaceData(PartitionState state, @Nullable Intake intake) {
        PartitionData old = holding.data();
        holding = new Holding(state, new PartitionData(table.pool()), intake);
        old.release();
    }

    /** Keeps the rows under a new state and position. No writer may have the partition pinned. */
    void become(PartitionState state, long newPosition, @Nullable Intake intake) {
        position.add(newPosition - position.sum());
        holding = new Holding(state, holding.data(), intake);
    }

    Holding holding() {
        return holding;
    }

    @SuppressWarnings("ReferenceEquality") // An equal holding may have had a different one before it.
    boolean stillHas(Holding earlier) {
        return holding == earlier;
    }

    Holding readable() {
        Holding current = holding;
        if (!current.isReadable()) {
            table.checkOpen();
            throw table.refusal(number, current.state(), "read");
        }
        return current;
    }

    void pin() {
        pins.enter();
    }

    void unpin() {
        pins.leave();
    }

    /** For a pinned writer: waits for its turn if writers take turns, and returns whether it must {@link #endTurn}. */
    @SuppressWarnings("LockNotBeforeTry")
    boolean takeTurnIfOrdered() {
        boolean ordered = hooks.length > 0 || holding.intake() != null;
        if (ordered) {
            turn.lock();
        }
        return ordered;
    }

    void endTurn() {
        turn.unlock();
    }

    ChangeHook[] hooks() {
        return hooks;
    }

    void loseHooks(Throwable cause) {
        ChangeHook[] lost = hooks;
        hooks = NO_HOOKS;
        for (ChangeHook hook : lost) {
            hook.lost(cause);
        }
    }

    void countChanges(long changes) {
        if (changes > 0) {
            position.add(changes);
        }
    }

    /** Returns the number of pages. No writer may be at work. */
    long verify() {
        Intake intake = holding.intake();
        return holding.data().verify(table, number) + (intake == null ? 0 : intake.verify());
    }

    private void endIntake(String why) {
        Intake intake = holding.intake();
        if (intake != null) {
            intake.end(why);
        }
    }
}
