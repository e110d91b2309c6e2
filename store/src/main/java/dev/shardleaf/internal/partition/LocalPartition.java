package dev.shardleaf.internal.partition;

import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.changes.Watchers;
import dev.shardleaf.internal.journal.LoadJournal;
import dev.shardleaf.internal.journal.PartitionJournal;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.versions.Generation;
import dev.shardleaf.internal.versions.PartitionTimeline;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One partition in this store: its state and its data, which its {@link PartitionLocks} guard.
 *
 * <p>A reader takes no lock. It reads the {@link Holding} that is {@linkplain #shown shown}, looks up, and starts again if that has been replaced.
 */
public final class LocalPartition implements LoadJournal.Target {
    /** A state, with the data that it applies to and the receiver that is filling it. */
    public record Holding(
            PartitionState state,
            PartitionData data,
            @Nullable Receiver receiver) {
        public boolean isReadable() {
            return state != PartitionState.MOVING && state != PartitionState.EVICTED;
        }

        @Nullable
        Generation readableRows() {
            return isReadable() ? data.generation : null;
        }
    }

    public final Probation probation = new Probation();

    public final PartitionLocks locks;
    public final Watchers watchers = new Watchers();

    private final RawTable table;
    private final int number;
    private final PartitionJournal journal;
    private final PartitionTimeline timeline;
    private final LongAdder position = new LongAdder();
    private final AtomicLong lapsesBesidePosition = new AtomicLong();
    private final UsedIds usedIds = new UsedIds(this);
    private volatile Holding holding;
    private final AtomicInteger drops = new AtomicInteger();
    private volatile Holding shown;
    private volatile Lineage lineage = Lineage.NONE;
    private volatile @Nullable Steward steward;

    private @Nullable Holding afterFailedProbation;

    /** The transfer that made the partition {@code RENTING}, or 0 if it was deposed. */
    private volatile long sealedFor;

    LocalPartition(RawTable table, int number, PartitionState state) {
        this.table = table;
        this.number = number;
        this.locks = new PartitionLocks(this);
        this.journal = table.tableJournal().partition(number);
        this.holding = new Holding(state, new PartitionData(table), null);
        this.shown = holding;
        this.timeline = new PartitionTimeline(table.history(), number, state, holding.readableRows());
        countPages();
    }

    public RawTable table() {
        return table;
    }

    @Override
    public int number() {
        return number;
    }

    public PartitionState state() {
        return holding.state();
    }

    /** Returns the number of stored rows, expired or not. */
    @Override
    public long size() {
        return holding.data().index.size();
    }

    /** Like {@link #size}, less the expired rows if the partition is readable. */
    public long liveSize() {
        return shown.isReadable() ? table.room().countLive(List.of(this)) : size();
    }

    public long position() {
        Receiver receiver = holding.receiver();
        return receiver == null ? position.sum() : receiver.position();
    }

    public Lineage lineage() {
        return lineage;
    }

    /** It is exact while writers are kept out, and otherwise never has a position that its lineage lacks. */
    public Stand stand() {
        long reached = position();
        return new Stand(lineage, reached);
    }

    /** Sets the lineage of the complete rows. The caller has the turn, and then has their position recorded. */
    public void setLineage(Lineage next) {
        lineage = next;
        journal.branched(next);
    }

    /**
     * Gives rows of this store's own a lineage, before they first leave it for a copy that has this one. The caller syncs the journal.
     *
     * <p>A directory that cannot store it now, being read-only or full, uses one that it can find again. It goes on with that for a copy
     * which has it. Any other is random, so that it tells the directory from its own backups, and from itself after a drop.
     */
    public void share(Lineage ofCopy) {
        if (lineage.isEmpty()) {
            locks.inTurn(() -> {
                if (lineage.isEmpty() && isSource()) {
                    boolean canStore = table.journal().tryAdmit();
                    Lineage implied = journal.impliedLineage();
                    boolean isFresh = canStore && !implied.isRelatedTo(ofCopy);
                    setLineage(
                            isFresh
                                    ? Lineage.fresh()
                                    : new Stand(implied, position()).branched().lineage());
                    if (canStore) {
                        announce(position());
                    }
                }
            });
        }
    }

    /** Tells the journal and the hooks of a position that came with no change, and of its lineage. The caller has the turn. */
    public void announce(long reached) {
        journal.reached(reached);
        tellHooks(reached);
    }

    @Override
    public PartitionJournal journal() {
        return journal;
    }

    public PartitionTimeline timeline() {
        return timeline;
    }

    public UsedIds usedIds() {
        return usedIds;
    }

    /** Returns whether a transfer is filling the partition, or keeping it current. */
    public boolean isReceiving() {
        return holding.receiver() != null;
    }

    public void own() {
        ExclusiveLock.runDurably(List.of(this), () -> {
            if (state() == PartitionState.EVICTED) {
                // The lineage that a directory implies is that of the rows from before a drop.
                stopReceiving(PartitionState.OWNING, isJournaled() ? new Stand(Lineage.fresh(), 0) : stand());
            } else if (state() != PartitionState.OWNING) {
                promote(0);
            }
        });
    }

    /** Makes the complete rows, or none if it is {@code EVICTED}, {@code OWNING} in a new term. The caller has the exclusive lock. */
    public void promote(long leastTerm) {
        if (shown.state() == PartitionState.MOVING) {
            throw table.refusal(number, state(), "owned");
        }
        Receiver receiver = holding.receiver();
        if (receiver != null && state() == PartitionState.MOVING) {
            receiver.close();
        }
        Stand promoted = stand().promoted(leastTerm);
        if (state() == PartitionState.BACKUP || state() == PartitionState.RENTING) {
            usedIds.skipUnseen();
        }
        stopReceiving(PartitionState.OWNING, promoted);
    }

    /** Seals an owner for good, even if its disk is full. The caller has the exclusive lock. */
    public void depose() {
        if (isSource() && !isDeposed()) {
            sealedFor = 0;
            become(PartitionState.RENTING, null);

            if (table.journal().tryAdmit()) {
                recordState();
            }
        }
    }

    /** Returns whether the partition has been sealed because another store may own it in a later term. */
    public boolean isDeposed() {
        return state() == PartitionState.RENTING && sealedFor == 0;
    }

    public void checkOwning(String verb) {
        PartitionState state = state();
        if (state != PartitionState.OWNING) {
            table.checkOpen();
            throw table.refusal(number, state, verb);
        }
    }

    /** Throws unless the partition is complete, and so may be supplied. */
    public void checkComplete() {
        table.checkOpen();
        if (!holding.isReadable()) {
            throw refusal("is " + state() + " on the supplier. Pull it from a node that has a complete copy.");
        }
    }

    /** Throws unless the partition is {@code OWNING}, or was sealed for this same transfer. */
    public void checkSealable(long transferId) {
        if (state() != PartitionState.OWNING && !isSealedFor(transferId)) {
            throw refusal("is " + state() + " on the supplier, which can hand off only what it owns.");
        }
    }

    /** Makes the partition {@code RENTING}, once its writers have finished, if {@link #checkSealable} allows it. See {@link ExclusiveLock#runDurably}. */
    public void seal(long transferId) {
        locks.exclusively(() -> {
            checkSealable(transferId);
            sealedFor = transferId;
            become(PartitionState.RENTING, null);
            recordState();
        });
    }

    /** Takes back this transfer's seal, if that is still in place. */
    public void unseal(long transferId) {
        locks.exclusively(() -> {
            if (isSealedFor(transferId)) {
                become(PartitionState.OWNING, null);
                recordState();
            }
        });
    }

    public boolean isSealedFor(long transferId) {
        return state() == PartitionState.RENTING && sealedFor == transferId;
    }

    public void drop() {
        ExclusiveLock.runDurably(List.of(this), () -> evict("the partition was dropped"));
    }

    public void setSteward(@Nullable Steward next) {
        steward = next;
    }

    /** Has {@code hook} hear of every later change, and makes writers take turns. */
    public void watch(ChangeHook hook) {
        locks.exclusively(() -> watchers.add(hook));
    }

    /** Waits for no writer, so the hook may still hear from one who is at work. It works on a closed store too. */
    public void unwatch(ChangeHook hook) {
        watchers.remove(hook);
    }

    /**
     * Empties the partition if it is {@code OWNING}, and returns what {@code count} said of it just before, or else 0. The
     * caller is inside the write gate.
     */
    long clear(ToLongFunction<LocalPartition> count) {
        long[] rows = {0};
        ExclusiveLock.runInsideGate(List.of(this), () -> {
            table.checkOpen();
            if (state() == PartitionState.OWNING && size() > 0) {
                rows[0] = count.applyAsLong(this);
                table.journal().admit(1);
                clearRows();
            } else {
                countWrite(0);
            }
        });
        return rows[0];
    }

    /** Swaps the rows for none, as one change. The caller has the exclusive lock. */
    public void clearRows() {
        swapData(new PartitionData(table)).release();
        countWrite(1);
        journal.cleared(position());
        for (ChangeHook hook : watchers.hooks()) {
            hook.cleared();
        }
    }

    /** Frees everything and makes the partition {@code EVICTED}. The caller has the exclusive lock. */
    public void evict(String why) {
        stopReceiving(PartitionState.EVICTED);
        dismissHooks(why);
        swapData(new PartitionData(table)).release();
        position.reset();
        setLineage(Lineage.NONE);
    }

    /**
     * Makes the partition {@code MOVING}, with the rows that it has. Readers go on seeing a backup as it is now, so the caller must set its
     * rows aside. The caller has the exclusive lock.
     */
    public void startReceiving(Receiver receiver) {
        dismissHooks("it is being replaced");
        become(PartitionState.MOVING, receiver);
    }

    /** Takes a state, and ends the receiver if there is one. The caller has the exclusive lock. */
    public void stopReceiving(PartitionState state) {
        stopReceiving(state, stand());
    }

    /** The same, with a new stand. */
    public void stopReceiving(PartitionState state, Stand stand) {
        Receiver receiver = holding.receiver();
        setStand(stand);
        if (state == PartitionState.OWNING) {
            usedIds.adopt();
        }
        become(state, null);
        recordState();
        if (state == PartitionState.OWNING) {
            tellHooks(stand.position());
        }
        if (receiver != null) {
            receiver.detach();
        }
    }

    /** Takes what a recovery has found, before anyone uses the partition. An owner branches, since its backups may have what it has lost. */
    public void restore(PartitionState state, Stand found, long foundSealedFor) {
        sealedFor = foundSealedFor;
        become(state, null);
        journal.restored(state, foundSealedFor);
        if (found.lineage().isEmpty() || found.lineage().isUnshared()) {
            setStand(new Stand(Lineage.NONE, found.position()));
            journal.resumeUnshared(found);
        } else {
            setStand(isSource() ? found.branched() : found);
        }
        if (isSource()) {
            usedIds.adopt();
        }
    }

    /** Puts other rows in place, and returns the old ones. The caller has the exclusive lock. */
    public PartitionData swapData(PartitionData data) {
        Holding old = holding;
        table.pagePartitions().add(data, this);
        hold(new Holding(old.state(), data, old.receiver()));
        if (data != old.data()) {
            table.pagePartitions().remove(old.data());
        }
        return old.data();
    }

    /** Keeps the rows under a new state. The caller has the exclusive lock. */
    public void become(PartitionState state, @Nullable Receiver receiver) {
        PartitionState old = holding.state();
        table.misses().overtakeIf(miss -> miss.partition == number);
        Steward told = steward;
        if (told != null) {
            told.becomes(state, new Stand(lineage, position.sum()));
        }
        if (state == PartitionState.OWNING) {
            sealedFor = 0;
        }
        hold(new Holding(state, holding.data(), receiver));
        if (told != null) {
            told.hasBecome();
        }
        if (state != old) {
            for (ChangeHook hook : watchers.hooks()) {
                hook.became(old, state);
            }
            if (state == PartitionState.OWNING) {
                table.pool().deadlines().unparkAll();
            }
        }
    }

    /** Returns whether a partition that is not owned takes these puts and removals. The caller has the partition pinned. */
    public boolean takesBlindWrites(RowList rows, int from, int to) {
        Receiver receiver = holding.receiver();
        return receiver != null
                && receiver.takesHostWrites()
                && (shown.state() == PartitionState.MOVING || receiver.hostHasWritten(rows, from, to));
    }

    public PartitionStateException refusal(String predicate) {
        return new PartitionStateException(
                "Partition %d of table '%s' %s".formatted(number, table.name(), predicate), number, state());
    }

    /** Returns what writers work on. */
    public Holding holding() {
        return holding;
    }

    /** Returns what readers see: the {@link #holding} or, while a backup is being copied anew, its old rows. */
    public Holding shown() {
        return shown;
    }

    @SuppressWarnings("ReferenceEquality") // An equal holding may have had a different one before it.
    public boolean stillHas(Holding earlier) {
        probation.await();
        return shown == earlier;
    }

    /** Begins a probation, unless one is on. The caller has the exclusive lock. */
    public void beginProbation() {
        if (!probation.isOn()) {
            afterFailedProbation = new Holding(state(), holding.data(), holding.receiver());
            probation.begin();
        }
    }

    /** Ends any probation. If its keys were taken back, every reader starts again. It needs no heap, since readers wait for it. */
    public void endProbation(boolean passed) {
        if (!passed && afterFailedProbation != null) {
            shown = shown.state() == state() ? afterFailedProbation : shown;
            holding = afterFailedProbation;
        }
        afterFailedProbation = null;
        probation.end(passed);
    }

    public Holding readable() {
        Holding current = shown;
        if (!current.isReadable()) {
            table.checkOpen();
            throw table.refusal(number, current.state(), "read");
        }
        return current;
    }

    /** Returns how often the partition has stopped being readable. Each time is counted before it can be readable again. */
    public int drops() {
        return drops.get();
    }

    /**
     * Lets the holder of the exclusive lock draw on a reserve and, in an evicting table, pass its bound, since no row can be evicted meanwhile. It
     * then calls {@link RawTable#evictToBound}.
     */
    public void growInto(@Nullable PageOwner reserve, boolean mayPassBound) {
        holding.data().owner.setReserve(reserve);
        holding.data().owner.setOverdraws(mayPassBound && table.evicts());
    }

    /** Returns whether writers must take turns. */
    boolean isOrdered() {
        return watchers.hooks().length > 0 || holding.receiver() != null || isJournaled() || table.evicts();
    }

    /** Returns whether rows may be evicted from here. */
    public boolean evicts() {
        return table.evicts() && state() == PartitionState.OWNING;
    }

    public boolean isJournaled() {
        return journal != PartitionJournal.NONE;
    }

    /**
     * Counts the changes that a write of this thread's has made. Under a steward one that made none takes a position too, so that a backup has to
     * confirm it: an owner that has been cut off must not acknowledge the removal of a key that only its successor has.
     */
    public void countWrite(long changes) {
        if (changes > 0) {
            position.add(changes);
        }
        Steward told = steward;
        if (told != null && state() == PartitionState.OWNING) {
            if (changes == 0) {
                position.increment();
                tellHooks(position());
            }
            told.written(Math.max(1, changes));
        }
    }

    /**
     * Counts rows that have expired or were evicted. They start no history, or a plain copy would go another way than its source by merely
     * standing there. So they move the position only on a branch that has been written, or that a follower is told of.
     */
    public void countLapses(long rows) {
        if (lineage.lastStartsAt(position.sum()) && !isSupplying()) {
            lapsesBesidePosition.addAndGet(rows);
        } else {
            position.add(rows);
        }
    }

    /** Returns a number that rises with every change. */
    public long changes() {
        return position() + lapsesBesidePosition.get();
    }

    /** Returns whether a transfer hears of the partition's changes. */
    public boolean isSupplying() {
        for (ChangeHook hook : watchers.hooks()) {
            if (!hook.outlastsRows()) {
                return true;
            }
        }
        return false;
    }

    /** Returns the number of pages. No writer may be at work. */
    public long verify() {
        Receiver receiver = holding.receiver();
        return holding.data().verify(table, number) + (receiver == null ? 0 : receiver.verify());
    }

    private void hold(Holding next) {
        if (next.state() != PartitionState.MOVING || shown.state() != PartitionState.BACKUP) {
            timeline.become(next.state(), next.readableRows());
            boolean dropped = shown.isReadable() && !next.isReadable();
            shown = next;
            if (dropped) {
                drops.incrementAndGet();
            }
        }
        PartitionData old = holding.data();

        holding = next;

        if (old != next.data()) {
            old.owner.setBudget(null);
        }
        countPages();
        if (old != next.data()) {
            old.owner.setEvictable(false);
        }
    }

    /** Only an owner can give up rows, so only its pages count towards the table's bound. */
    private void countPages() {
        holding.data().owner.setEvictable(evicts());
        holding.data().owner.setBudget(state() == PartitionState.OWNING ? table.budget() : null);
    }

    /** Returns whether the last changes were made in this store. */
    private boolean isSource() {
        return state() == PartitionState.OWNING || state() == PartitionState.RENTING;
    }

    private void setStand(Stand stand) {
        setLineage(stand.lineage());
        position.add(stand.position() - position.sum());
    }

    private void tellHooks(long reached) {
        for (ChangeHook hook : watchers.hooks()) {
            hook.reached(reached);
        }
    }

    private void recordState() {
        journal.became(state(), position(), sealedFor);
    }

    private void dismissHooks(String why) {
        if (watchers.hooks().length > 0) {
            watchers.dismiss(new ShardleafException(
                    "Partition %d of table '%s' is gone: %s.".formatted(number, table.name(), why)));
        }
    }
}
