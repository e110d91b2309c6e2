package dev.shardleaf.internal.raw;

import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.Alerts;
import dev.shardleaf.core.internal.Closures;
import dev.shardleaf.core.internal.Hashing;
import dev.shardleaf.core.internal.IndexScratch;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowFormat;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.internal.changes.ChangeHook;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of one partition, from when it becomes {@code MOVING} until it is owned, dropped or let go. One
 * thread supplies it, while the host may write to the partition: the keys that the host writes are remembered, and the
 * supply never touches them.
 *
 * <p>Rows that the partition held before stay in place until a new copy {@link #begin begins}, since they may turn out
 * to match the source. They are then set aside, and freed only when that copy is complete.
 *
 * <p>The host can end an intake at any moment, by promoting or dropping the partition. What is supplied after that is
 * ignored.
 */
public final class Intake {
    /** The working memory of a supply, which many intakes can share. One thread at a time. */
    public static final class Scratch {
        private final IndexScratch indexes = new IndexScratch();
        private final Preload preload = new Preload(indexes);
        private final Overwrite overwrite = new Overwrite(indexes);
    }

    private final LocalPartition partition;
    private final RawTable table;
    private final Scratch scratch;

    /** Null until the host writes, which in most partitions it never does. */
    private volatile @Nullable LocalKeys localKeys;

    /** The state that goes with the complete rows, be they in place or set aside. */
    private PartitionState completeState = PartitionState.EVICTED;

    private volatile long position;
    private @Nullable PartitionData setAside;

    /** Whether the rows in place are a copy that has begun and is not complete. */
    private boolean partial;

    private boolean heldRows;
    private boolean refusedRows;
    private long rowsRolledBack;
    private volatile boolean detached;
    private volatile @Nullable RuntimeException failure;

    private Intake(LocalPartition partition, Scratch scratch) {
        this.partition = partition;
        this.table = partition.table();
        this.scratch = scratch;
    }

    /** Throws if the partition is being received already, or holds rows and {@code replace} is not set. */
    public static void checkCanOpen(LocalPartition partition, boolean replace) {
        partition.table().checkCanPlaceKeys();
        if (partition.holding().intake() != null) {
            throw partition.refusal("is being received by another transfer. Close that one first.");
        }
        if (partition.size() > 0 && !replace) {
            throw partition.refusal("holds " + partition.size() + " rows. Drop it first, or set replace.");
        }
    }

    /** Makes a partition {@code MOVING}, if {@link #checkCanOpen} allows it. The caller syncs the journal. */
    public static Intake open(LocalPartition partition, boolean replace, Scratch scratch) {
        Intake intake = new Intake(partition, scratch);
        partition.locks.exclusively(() -> {
            checkCanOpen(partition, replace);
            intake.table.journal().admit();
            intake.completeState = partition.state();
            intake.position = partition.position();
            intake.heldRows = partition.size() > 0;
            partition.startReceiving(intake);
            if (!intake.heldRows) {
                partition.journal().became(PartitionState.EVICTED, 0, 0);
            }
        });
        return intake;
    }

    public LocalPartition partition() {
        return partition;
    }

    /** Returns whether the rows in place are complete ones, which may equal the source's. */
    public boolean mayMatch() {
        return heldRows && !partial;
    }

    /** Returns false if the copy should have exactly its source's rows, and has another number of them. */
    public boolean agreesWithCount(long sourceRows) {
        partition.locks.enterTurn(); // A write of the host's changes the size before its key is remembered.
        try {
            return detached || localKeys != null || refusedRows || partition.size() == sourceRows;
        } finally {
            partition.locks.leaveTurn();
        }
    }

    /** Returns how many rows were created and then rolled back. */
    public long rowsRolledBack() {
        return rowsRolledBack;
    }

    /** Returns whether the intake has ended. */
    public boolean isDetached() {
        return detached;
    }

    /**
     * Starts a copy of about this many rows, with only what the host has written. The partition is {@code MOVING} again
     * if it was not.
     */
    public void begin(long expectedRows) {
        whileAttached(() -> {
            checkSound();
            partition.startReceiving(this);
            partition.journal().beginCopy();
            noteCleared();
            if (mayMatch()) {
                setAside();
            } else {
                removeSupplied();
                recordRowsInPlace();
            }
            partition.holding().data().index.reserve(expectedRows);
            partial = true;
            refusedRows = false;
        });
    }

    /**
     * Creates all of a range of rows, and then initialises their entries. A row is rolled back if the host wrote its key,
     * or if {@code initializer} refuses it. If that throws or memory runs out, so are all rows that have no entry yet.
     * The rows must be puts of this partition, strictly ascending in the table's order, with keys within the table's limit.
     */
    public void preload(RowList rows, int from, int to, @Nullable IntPredicate initializer) {
        partition.locks.enterTurn();
        try {
            if (!detached) {
                checkSound();
                noteSupplied(rows, from, to);
                write(scratch.preload, rows, from, to, filter(rows, initializer));
            }
        } finally {
            partition.locks.leaveTurn();
        }
    }

    /** Applies the source's puts and removals, in their order, except to the keys that the host wrote. */
    public void applyChanges(RowList rows, int from, int to, long newPosition) {
        table.journal().pace();
        long journalBytes = 0;
        partition.locks.enterTurn();
        try {
            if (!detached) {
                checkSound();
                journalBytes = partial || !partition.isJournaled() ? 0 : table.reserveJournal(rows.bytes(from, to), 1);
                noteSupplied(rows, from, to);
                applyInOrder(rows, from, to, newPosition);
            }
        } finally {
            table.journal().unreserve(journalBytes);
            partition.locks.leaveTurn();
        }
    }

    /** Takes over the bound of the source's {@link UsedIds}. */
    public void learnUsedIds(long bound) {
        partition.locks.enterTurn();
        try {
            if (!detached) {
                partition.usedIds().raiseTo(bound);
            }
        } finally {
            partition.locks.leaveTurn();
        }
    }

    /** Runs {@code describe} with writers kept out. The source will either match what it finds, or {@link #begin} anew. */
    public void offerRows(Runnable describe) {
        partition.locks.exclusively(() -> {
            LocalKeys keys = localKeys;
            if (keys != null && !detached) {
                keys.forEachRowIn(partition.holding().data(), row -> keys.noteSupplied(row, 0, 1));
            }
            describe.run();
        });
    }

    /**
     * Removes the host's rows that the source has evicted or let expire, provided that they are all that differs.
     *
     * @param extraRows how many more rows the copy has than its sealed source
     * @param extraDigest the copy's digest, less the source's
     */
    public void removeLapsedRows(long extraRows, long extraDigest) {
        if (localKeys != null && extraRows > 0) {
            whileAttached(() -> {
                long[] digest = {0};
                forEachLapsedRow(row -> digest[0] += Hashing.digestWithDeadline(row, 0));
                if (digest[0] == extraDigest) {
                    RowBuffer removal = new RowBuffer();
                    forEachLapsedRow(row -> {
                        removal.clear();
                        removal.addRemoval(row, 0);
                        write(scratch.overwrite, removal, 0, 1, null);
                    });
                }
            });
        }
    }

    /** Applies the source's clear, except to the keys that the host wrote. */
    public void clear(long newPosition) {
        whileAttached(() -> {
            checkSound();
            table.journal().admit();
            if (!partial && localKeys == null) {
                position = newPosition; // The journal then gets it in one piece with the clear.
            }
            noteCleared();
            removeSupplied();
            advanceTo(newPosition);
        });
    }

    /**
     * Makes whole copies durable together, at these positions, before they {@link #follow} or {@link #own}. The caller
     * holds their partitions exclusively from before this call until after those.
     */
    public static void commit(Map<Intake, Long> positions, PartitionState state) {
        List<Intake> attached =
                positions.keySet().stream().filter(intake -> !intake.detached).toList();
        attached.forEach(Intake::checkSound);
        attached.forEach(intake -> intake.partition.journal().syncCopy());
        if (!attached.isEmpty()) {
            attached.get(0)
                    .table
                    .journal()
                    .commit(
                            attached.size(),
                            () -> attached.forEach(intake -> intake.partition
                                    .journal()
                                    .completeCopy(
                                            state,
                                            Objects.requireNonNull(positions.get(intake)),
                                            intake.partition.size())));
        }
    }

    /** Makes the copy complete and {@code BACKUP}, at its source's position. The supply goes on. */
    public void follow(long newPosition) {
        whileAttached(() -> {
            complete(PartitionState.BACKUP, newPosition);
            partition.become(PartitionState.BACKUP, this);
        });
    }

    /** Makes the copy complete and {@code OWNING}, at its source's position, and ends the intake. */
    public void own(long newPosition) {
        whileAttached(() -> {
            complete(PartitionState.OWNING, newPosition);
            partition.stopReceiving(PartitionState.OWNING);
        });
    }

    /** Ends an intake that was supplied nothing, and gives the partition its old state back. */
    public void undo() {
        whileAttached(() -> {
            partition.stopReceiving(completeState);
            if (!heldRows) {
                recordRowsInPlace();
            }
        });
    }

    /**
     * Ends the intake. The partition is left with the last complete rows that it had, and their state. If it had none,
     * it is {@code EVICTED}.
     */
    public void close() {
        try {
            if (!detached) {
                whileAttached(this::restore);
            }
        } catch (IllegalStateException e) {
            // The store was closed or the table dropped, and the pages went with it.
        }
    }

    /** Throws if a key that the host wrote could not be remembered, or the copy could not be written to the disk. */
    public void checkSound() {
        RuntimeException cause = failure;
        if (cause != null) {
            throw cause;
        }
        partition.journal().checkCopy();
    }

    /** Called within the host's turn, after its write. A key that cannot be remembered fails the transfer instead. */
    void rememberLocalWrites(EntryWrite write, int from, int to) {
        try {
            if (localKeys == null) {
                localKeys = new LocalKeys(table.pool());
            }
            localKeys.addApplied(write, from, to);
        } catch (OutOfPagesException e) {
            failure = table.full(e);
        } catch (StorageException e) { // An eviction could not be logged.
            failure = e;
        }
    }

    /** Is told of all the source's rows and changes, whether or not they are applied. The caller keeps writers out. */
    void noteSupplied(RowList rows, int from, int to) {
        if (localKeys != null) {
            localKeys.noteSupplied(rows, from, to);
        }
    }

    /** Returns whether the host has written all of these keys, and so must be able to write them again. */
    boolean areLocal(RowList rows, int from, int to) {
        for (int row = from; row < to; row++) {
            if (!isLocal(rows, row)) {
                return false;
            }
        }
        return true;
    }

    /** Returns the last complete rows, or null if there are none. The caller has the partition's turn. */
    @Nullable
    PartitionData completeRows() {
        return setAside != null ? setAside : heldRows ? partition.holding().data() : null;
    }

    /** The position of the last complete rows. The host's own writes do not count: the source counts those. */
    long position() {
        return position;
    }

    /** Frees what the intake holds beside the partition's rows. No writer may have the partition pinned. */
    void detach() {
        detached = true;
        if (localKeys != null) {
            localKeys.release();
        }
        releaseSetAside();
    }

    long verify() {
        return (localKeys == null ? 0 : localKeys.verify())
                + (setAside == null ? 0 : setAside.verify(table, partition.number()));
    }

    private void noteCleared() {
        if (localKeys != null) {
            localKeys.noteCleared();
        }
    }

    /** Shows the host's rows that the source lacks, and may have removed by itself. */
    private void forEachLapsedRow(Consumer<RowList> action) {
        LocalKeys keys = Objects.requireNonNull(localKeys);
        keys.forEachRowIn(partition.holding().data(), row -> {
            boolean mayLapse = !row.isRemoval(0) && (table.evicts() || row.deadline(0) != RowFormat.NEVER);
            if (mayLapse && !keys.isAtSource(row, 0)) {
                action.accept(row);
            }
        });
    }

    private void whileAttached(Runnable change) {
        partition.locks.exclusively(() -> {
            if (!detached) {
                change.run();
            }
        });
    }

    private void restore() {
        if (setAside != null) {
            takeBack(setAside);
        }
        if (heldRows) {
            partition.stopReceiving(completeState);
        } else {
            partition.evict("its transfer ended");
        }
    }

    void advanceTo(long newPosition) {
        if (!partial) {
            position = newPosition;
            partition.journal().reached(newPosition);
            for (ChangeHook hook : partition.watchers.hooks()) {
                hook.reached(newPosition);
            }
        }
    }

    private void complete(PartitionState state, long newPosition) {
        checkSound();
        releaseSetAside();
        partition.holding().data().index.reserve(0);
        partition.holding().data().owner.returnSpares();
        partial = false;
        heldRows = true;
        completeState = state;
        position = newPosition;
    }

    private void releaseSetAside() {
        if (setAside != null) {
            setAside.release();
            setAside = null;
        }
    }

    private void setAside() {
        PartitionData old = partition.holding().data();
        try {
            partition.swapData(new PartitionData(table));
            copyLocalWrites(old);
        } catch (RuntimeException | Error e) {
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
        if (localKeys != null) {
            removeSupplied(); // Makes room for the host's writes.
        }
        PartitionData abandoned = partition.swapData(old);
        partition.journal().abandonCopy();
        setAside = null;
        try {
            copyLocalWrites(abandoned);
        } catch (StoreFullException e) {
            // The old rows are worth more than the host's last writes, which the source has too.
            Alerts.TRANSFER.warn(("Partition %d of table '%s' has its old rows back, but there was no room for all that"
                            + " was written to it during the transfer. Pull it again, with more maxMemory.")
                    .formatted(partition.number(), table.name()));
        } finally {
            abandoned.release();
        }
    }

    /** Makes each key that the host wrote what it is in {@code source}. */
    private void copyLocalWrites(PartitionData source) {
        if (localKeys != null) {
            localKeys.forEachRowIn(source, row -> write(scratch.overwrite, row, 0, 1, null));
        }
    }

    private void removeSupplied() {
        if (partition.size() == 0) {
            return;
        }
        if (localKeys == null) {
            partition.clearRows();
            return;
        }
        for (KeyReader reader = new KeyReader(partition.holding().data().index); reader.next(); ) {
            RowList keys = reader.keys();
            write(scratch.overwrite, keys, 0, keys.size(), filter(keys, null));
        }
    }

    /** The journal gets all of the changes at once, with the position that they lead to. */
    private void applyInOrder(RowList rows, int from, int to, long newPosition) {
        long reached = position;
        try {
            for (int start = from, end; start < to; start = end) {
                end = table.order().endOfAscendingRun(rows, start, to);
                writeUnrecorded(scratch.overwrite, rows, start, end, filter(rows, null));
            }
            reached = newPosition;
        } finally {
            record(scratch.overwrite, from, to, reached);
        }
        advanceTo(newPosition);
    }

    /** Tells the journal of rows that the host wrote while it ignored the partition. */
    private void recordRowsInPlace() {
        if (partition.isJournaled() && partition.size() > 0) {
            new KeptRows()
                    .read(
                            partition,
                            partition.holding().data(),
                            rows -> partition.journal().changed(rows, position));
        }
    }

    private void record(EntryWrite write, int from, int to, long reached) {
        if (partition.isJournaled() && from < to) {
            write.record(partition, from, to, reached);
        }
    }

    private void write(EntryWrite write, RowList rows, int from, int to, @Nullable IntPredicate filter) {
        try {
            writeUnrecorded(write, rows, from, to, filter);
        } finally {
            record(write, from, to, position);
        }
    }

    private void writeUnrecorded(EntryWrite write, RowList rows, int from, int to, @Nullable IntPredicate filter) {
        write.begin(rows, from, to);
        write.admitting(filter);
        try {
            write.writeShare(partition, from, to);
        } catch (OutOfPagesException e) {
            throw table.full(e);
        } finally {
            write.admitting(null); // The scratch outlives the host's initializer.
            rowsRolledBack += write.rolledBack();
        }
    }

    private @Nullable IntPredicate filter(RowList rows, @Nullable IntPredicate initializer) {
        return localKeys == null && initializer == null ? null : row -> admits(rows, row, initializer);
    }

    boolean isLocal(RowList rows, int row) {
        return localKeys != null && localKeys.contains(rows, row);
    }

    private boolean admits(RowList rows, int row, @Nullable IntPredicate initializer) {
        if (isLocal(rows, row)) {
            return false;
        }
        if (initializer == null) {
            return true;
        }
        try (var inside = Closures.enter()) {
            boolean admitted = initializer.test(row);
            refusedRows |= !admitted;
            return admitted;
        }
    }
}
