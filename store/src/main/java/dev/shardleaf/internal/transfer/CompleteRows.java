package dev.shardleaf.internal.transfer;

import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import org.jspecify.annotations.Nullable;

/**
 * The last complete rows of a partition that is being received, with their state and position: what the journal keeps, and what
 * the partition goes back to if its {@link Intake} ends early.
 *
 * <p>They stay in place until a new copy begins, since they may turn out to match the source. They are then set aside, and freed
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

    /** Whether the rows in place are a copy that has begun and is not complete. */
    private boolean copying;

    private @Nullable PartitionData setAside;

    CompleteRows(LocalPartition partition, LocalKeys localKeys, Preloader writer) {
        this.partition = partition;
        this.localKeys = localKeys;
        this.writer = writer;
    }

    /** Starts from what the partition has, just before it becomes {@code MOVING}. */
    void takeStock() {
        exist = partition.size() > 0;
        state = partition.state();
        position = partition.position();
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
        }
    }

    /** Like {@link #moveTo}, and tells the journal and the hooks. */
    void advanceTo(long newPosition) {
        if (!copying) {
            position = newPosition;
            partition.journal().reached(newPosition);
            for (ChangeHook hook : partition.watchers.hooks()) {
                hook.reached(newPosition);
            }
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

    /** Has the rows in place count as the complete ones from now on. */
    void completeCopy(PartitionState newState, long newPosition) {
        releaseSetAside();
        partition.holding().data().index.reserve(0);
        partition.holding().data().owner.returnSpares();
        copying = false;
        exist = true;
        state = newState;
        position = newPosition;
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
            partition.stopReceiving(state);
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
