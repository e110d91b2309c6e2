package dev.shardleaf.internal.transfer;

import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.Receiver;
import org.jspecify.annotations.Nullable;

/**
 * The last complete rows of a partition that is being received, with their state and stand: what the journal keeps, and what
 * the partition goes back to if its {@link Intake} ends early.
 *
 * <p>They stay in place until a new copy begins, since a patch may be enough. They are then set aside, and freed
 * only when that copy is complete and takes their part. Callers keep the partition's writers out, or have its turn if they change
 * only the position.
 */
final class CompleteRows {
    private final LocalPartition partition;
    private final LocalKeys localKeys;
    private final Preloader writer;

    private boolean exist;
    private PartitionState state = PartitionState.EVICTED;

    /** The host's own writes do not count here: the source counts those. */
    private volatile long position;

    /** Whether these rows are a source's whose followers go on, as they do until a supplier is accepted. */
    private boolean hasFollowers;

    /** How much of the position is writes of the host's, which do count while there are followers to be told of them. */
    private long hostWrites;

    /** The source's lineage, once it has told of one. */
    private @Nullable Lineage expected;

    /** Whether the rows in place are a copy that has begun and is not complete. */
    private boolean copying;

    private @Nullable PartitionData setAside;

    CompleteRows(LocalPartition partition, LocalKeys localKeys, Preloader writer) {
        this.partition = partition;
        this.localKeys = localKeys;
        this.writer = writer;
    }

    /** Starts from what the partition has. No rows are complete ones too if a history has led to them, unless a first owner is just being filled. */
    void startReceiving(Receiver receiver, Mode mode) {
        state = partition.state();
        position = partition.position();
        exist = partition.size() > 0
                || state == PartitionState.BACKUP
                || (!partition.lineage().isEmpty()
                        && (mode != Mode.FILL
                                || state != PartitionState.OWNING
                                || partition.lineage().lastTerm() > 0));
        if (exist && (state == PartitionState.BACKUP || mode.isMirror())) {
            state = PartitionState.BACKUP;
            partition.become(state, receiver);
            partition.journal().became(state, position, 0);
            return;
        }
        hasFollowers = exist && partition.isSupplying();
        if (hasFollowers) {
            partition.become(PartitionState.MOVING, receiver);
        } else {
            partition.startReceiving(receiver);
        }
        if (!exist) {
            partition.journal().became(PartitionState.EVICTED, 0, 0);
        }
    }

    /** An owner's rows that have never left the store have no history to defend. */
    Stand stand() {
        Lineage lineage = partition.lineage();
        return lineage.isEmpty() && state == PartitionState.OWNING
                ? Stand.NONE
                : new Stand(lineage, position - hostWrites);
    }

    /** Counts a write of the host's, so that no follower confirms it before it has it. The caller has the turn. */
    void noteHostWrite() {
        if (hasFollowers) {
            hostWrites++;
            long next = position + 1;
            position = next;
            partition.announce(next);
        }
    }

    /** Ends any followers, since the rows are about to give way to a supplier's. */
    void giveWay(Receiver receiver) {
        hasFollowers = false;
        partition.startReceiving(receiver);
    }

    boolean hasFollowers() {
        return hasFollowers;
    }

    void expect(Lineage lineage) {
        expected = lineage;
    }

    /** Returns whether these are an owner's rows, and a lineage has a later term of them. */
    boolean areOutrankedBy(Lineage lineage) {
        Lineage own = partition.lineage();
        return state == PartitionState.OWNING && lineage.isRelatedTo(own) && lineage.lastTerm() > own.lastTerm();
    }

    /** Sees to it that the rows are not an owner's again, if the copy never completes or the process crashes. */
    void depose() {
        state = PartitionState.RENTING;
        partition.journal().became(state, position, 0);
    }

    boolean exist() {
        return exist;
    }

    boolean areInPlace() {
        return exist && !copying;
    }

    boolean isCopying() {
        return copying;
    }

    /** Returns null if there are none. */
    public @Nullable PartitionData data() {
        return setAside != null ? setAside : exist ? partition.holding().data() : null;
    }

    /** Any thread may ask. */
    public long position() {
        return position;
    }

    /** Takes the position that the source's changes have led to, unless they went to an unfinished copy. */
    void moveTo(long newPosition) {
        if (!copying) {
            position = newPosition;
            hostWrites = 0;
        }
    }

    /** Like {@link #moveTo}, and tells the journal and the hooks. */
    void advanceTo(long newPosition) {
        if (!copying) {
            if (expected != null) {
                partition.setLineage(writer.hasRefusedRows() ? Lineage.NONE : expected);
            }
            moveTo(newPosition);
            partition.announce(newPosition);
        }
    }

    /** Leaves only what the host has written in place, with an index for about this many rows. */
    void beginCopy(long expectedRows) {
        partition.journal().beginCopy();
        if (areInPlace()) {
            setAside();
        } else {
            writer.removeSupplied();
            writer.recordRowsInPlace();
        }
        partition.holding().data().index.reserve(expectedRows);
        copying = true;
    }

    /** Has the rows in place count as the complete ones from now on. The old ones are freed once no reader is shown them. */
    void completeCopy(Receiver receiver, PartitionState newState, Stand stand) {
        partition.holding().data().index.reserve(0);
        partition.holding().data().owner.returnSpares();
        copying = false;
        exist = true;
        state = newState;
        partition.setLineage(stand.lineage());
        moveTo(stand.position());
        if (newState == PartitionState.OWNING) {
            partition.stopReceiving(newState);
        } else {
            partition.become(newState, receiver);
        }
        releaseSetAside();
    }

    /** Ends an intake that was supplied nothing. The partition gets its state back, even if it had no rows. */
    void restoreState() {
        if (state == PartitionState.EVICTED) {
            restore(); // Which also drops what the host has written meanwhile.
            return;
        }
        partition.stopReceiving(state);
        if (!exist) {
            writer.recordRowsInPlace();
        }
    }

    /** Ends the intake with these rows and their state, or with an {@code EVICTED} partition if there are none. */
    void restore() {
        if (setAside != null) {
            takeBack(setAside);
        }
        if (exist) {
            // An owner may have been patched, or have taken writes that its position does not count.
            partition.stopReceiving(
                    state,
                    state == PartitionState.BACKUP
                            ? partition.stand()
                            : partition.stand().branched());
        } else {
            partition.evict("its transfer ended");
        }
    }

    void releaseSetAside() {
        if (setAside != null) {
            setAside.release();
            setAside = null;
        }
    }

    /** Returns the number of pages that are set aside. */
    long verify() {
        return setAside == null ? 0 : setAside.verify(partition.table(), partition.number());
    }

    private void setAside() {
        PartitionData old = partition.holding().data();
        try {
            partition.swapData(new PartitionData(partition.table()));
            writer.copyLocalWrites(old);
        } catch (Throwable e) {
            partition.journal().abandonCopy();
            PartitionData fresh = partition.swapData(old);
            if (fresh != old) {
                fresh.release();
            }
            throw e;
        }
        setAside = old;
    }

    private void takeBack(PartitionData old) {
        if (!localKeys.isEmpty()) {
            writer.removeSupplied(); // Makes room for the host's writes.
        }
        PartitionData abandoned = partition.swapData(old);
        partition.journal().abandonCopy();
        setAside = null;
        try {
            writer.copyLocalWrites(abandoned);
        } catch (StoreFullException | StorageException e) { // The second is an eviction that could not be logged.
            // The old rows are worth more than the host's last writes, which the source has too.
            Alerts.TRANSFER.warn(("Partition %d of table '%s' has its old rows back, but there was no room for all that"
                            + " was written to it during the transfer. Pull it again, with more %s.")
                    .formatted(
                            partition.number(),
                            partition.table().name(),
                            e instanceof StorageException ? "room on the disk" : "maxMemory"));
        } finally {
            abandoned.release();
        }
    }
}
