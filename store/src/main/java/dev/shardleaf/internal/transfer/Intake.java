package dev.shardleaf.internal.transfer;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.journal.PartitionJournal;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.ExclusiveLock;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.Receiver;
import dev.shardleaf.internal.write.PartitionWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of one partition, from when a transfer takes it on until it is owned, dropped or let go. One
 * thread supplies it, while the host may write to the partition: the keys that the host writes are remembered, and the
 * supply never touches them.
 *
 * <p>This class has the steps of the protocol, and takes the locks for them. {@link LocalKeys} has the host's keys, {@link
 * Preloader} applies the supply, and {@link CompleteRows} keeps what the partition goes back to.
 *
 * <p>The host can end an intake at any moment, by promoting or dropping the partition. What is supplied after that is
 * ignored.
 */
public final class Intake implements Receiver {
    /** The working memory of a supply, which many intakes can share. One thread at a time. */
    public static final class Scratch {
        private final PartitionWriter writer = new PartitionWriter();
        private final SortedSection section = new SortedSection();
    }

    /** A copy that has all its rows, and where it is to stand. */
    public record Whole(Intake intake, Stand stand) {}

    final LocalKeys localKeys;
    final CompleteRows completeRows;

    private final LocalPartition partition;
    private final Journal journal;
    private final Preloader writer;
    private final Mode mode;
    private volatile boolean detached;

    private Intake(LocalPartition partition, Mode mode, Scratch scratch) {
        this.mode = mode;
        this.partition = partition;
        this.journal = partition.table().journal();
        this.localKeys = new LocalKeys(partition.table());
        this.writer = new Preloader(partition, localKeys, scratch.writer, scratch.section);
        this.completeRows = new CompleteRows(partition, localKeys, writer);
    }

    /** Throws if the partition is being received already, or holds rows that must stay. */
    public static void checkCanOpen(LocalPartition partition, Mode mode) {
        partition.table().checkCanPlaceKeys();
        if (partition.holding().receiver() != null) {
            throw partition.refusal("is being received by another transfer. Close that one first.");
        }
        if (partition.size() > 0 && mode == Mode.FILL) {
            throw partition.refusal("holds " + partition.size() + " rows. Drop it first, or set replace.");
        }
    }

    /** Makes a partition {@code MOVING}, unless it is a backup, if {@link #checkCanOpen} allows it. The caller syncs the journal. */
    public static Intake open(LocalPartition partition, Mode mode, Scratch scratch) {
        Intake intake = new Intake(partition, mode, scratch);
        partition.locks.exclusively(() -> {
            checkCanOpen(partition, mode);
            intake.journal.admit(1);
            intake.completeRows.startReceiving(intake, mode);
        });
        return intake;
    }

    public LocalPartition partition() {
        return partition;
    }

    public long size() {
        return partition.size();
    }

    /** Returns whether the rows in place are complete ones, which a patch could bring up to date. */
    public boolean canBePatched() {
        return completeRows.areInPlace();
    }

    /** Returns the history that a supplier's must contain or outrank, or null if there are no complete rows. */
    public @Nullable Stand stand() {
        return !completeRows.exist() ? null : mode == Mode.OVERRULE ? Stand.NONE : completeRows.stand();
    }

    /** Takes the source's lineage. It counts from the next position that the complete rows reach. */
    public void expect(Lineage lineage) {
        completeRows.expect(lineage);
        if (completeRows.areOutrankedBy(lineage)) {
            whileAttached(() -> {
                journal.admit(1);
                completeRows.depose();
            });
        }
    }

    /** Returns whether the initializer has refused no row. */
    public boolean hasEveryRow() {
        return !writer.hasRefusedRows();
    }

    /** Starts to summarise the rows in place. */
    public <S extends RowSummary> RunningSummary<S> summarise(S summary, CopyCursor.Scratch scratch) {
        return new RunningSummary<>(partition, summary, scratch);
    }

    /** Notes that the next commit makes the rows in place equal to the source's. */
    public void beginPatch() {
        if (completeRows.hasFollowers()) {
            whileAttached(() -> completeRows.giveWay(this));
        }
        writer.forgetRefusals();
    }

    /** Returns false if the copy should have exactly its source's rows, and has another number of them. */
    public boolean agreesWithCount(long sourceRows) {
        if (partition.size() == sourceRows) {
            return true;
        }
        boolean[] agrees = {false};
        // In the turn, because a write of the host's changes the size before its key is remembered.
        partition.locks.inTurn(() -> agrees[0] =
                detached || !localKeys.isEmpty() || writer.hasRefusedRows() || partition.size() == sourceRows);
        return agrees[0];
    }

    /** Returns how many rows were created and then rolled back. */
    public long rowsRolledBack() {
        return writer.rowsRolledBack();
    }

    /** Returns whether the intake has ended. */
    public boolean isDetached() {
        return detached;
    }

    /**
     * Starts a copy of about this many rows, with only what the host has written. The partition is {@code MOVING} again
     * if it was not, though readers go on seeing a backup's old rows.
     */
    public void begin(long expectedRows) {
        whileAttached(() -> {
            checkSound();
            completeRows.giveWay(this);
            localKeys.noteCleared();
            completeRows.beginCopy(expectedRows);
            writer.forgetRefusals();
        });
    }

    /**
     * Creates all of a range of rows, and then initialises their entries. A row is rolled back if the host wrote its key,
     * or if {@code initializer} refuses it. If that throws or memory runs out, so are all rows that have no entry yet.
     * The rows must be puts of this partition, with keys within the table's limit. A tree's must ascend strictly.
     */
    public void preload(RowList rows, int from, int to, @Nullable IntPredicate initializer) {
        if (partition.isJournaled()) {
            journal.makeRoomForFile(rows.bytes(from, to));
        }
        inTurnWhileAttached(() -> {
            checkSound();
            localKeys.noteSupplied(rows, from, to);
            writer.preload(rows, from, to, initializer);
        });
    }

    /** Applies the source's puts and removals, in their order, except to the keys that the host wrote. */
    public void applyChanges(RowList rows, int from, int to, long newPosition) {
        long journalBytes = 0;
        if (completeRows.isCopying()) { // A copy has a file of its own.
            journal.makeRoomForFile(rows.bytes(from, to));
        } else if (!detached) {
            journalBytes = partition.table().journalBytes(rows.bytes(from, to), 1);
            journal.reserve(journalBytes, rows.areRemovals(from, to));
        }
        try {
            inTurnWhileAttached(() -> {
                checkSound();
                localKeys.noteSupplied(rows, from, to);
                writer.applyInOrder(rows, from, to, newPosition);
                completeRows.advanceTo(newPosition);
            });
        } finally {
            journal.unreserve(journalBytes);
        }
    }

    /** Takes over the bound of the source's {@link UsedIds}. */
    public void learnUsedIds(long bound) {
        inTurnWhileAttached(() -> partition.usedIds().raiseTo(bound));
    }

    /** Runs {@code describe} with writers kept out. The source will either patch what it finds, or {@link #begin} anew. */
    public void offerRows(Runnable describe) {
        partition.locks.exclusively(() -> {
            if (!detached) {
                localKeys.forEachRowIn(partition.holding().data(), row -> localKeys.noteSupplied(row, 0, 1));
            }
            describe.run();
        });
    }

    /**
     * Removes the host's rows that the source has evicted or let expire, provided that they are all that differs.
     *
     * @param extraRows how many more rows the copy has than its sealed source
     * @param extraDigest the copy's digest under this hash, less the source's
     */
    public void removeLapsedRows(long extraRows, KeyedHash hash, long extraDigest) {
        if (!localKeys.isEmpty() && extraRows > 0) {
            whileAttached(() -> writer.removeLapsedRows(hash, extraDigest));
        }
    }

    /** Applies the source's clear, except to the keys that the host wrote. */
    public void clear(long newPosition) {
        whileAttached(() -> {
            checkSound();
            journal.admit(1);
            if (localKeys.isEmpty()) {
                completeRows.moveTo(newPosition); // The journal then gets it in one piece with the clear.
            }
            localKeys.noteCleared();
            writer.removeSupplied();
            completeRows.advanceTo(newPosition);
        });
    }

    /**
     * Makes whole copies complete, in one durable step. The supply of a {@code BACKUP} goes on, and an intake whose partition becomes
     * {@code OWNING} ends.
     */
    public static void complete(List<Whole> copies, PartitionState state) {
        List<LocalPartition> partitions = new ArrayList<>(copies.size());
        for (Whole copy : copies) {
            partitions.add(copy.intake.partition);
        }
        ExclusiveLock.run(partitions, () -> completeHeld(copies, state));
    }

    private static void completeHeld(List<Whole> copies, PartitionState state) {
        List<Whole> attached = new ArrayList<>(copies.size());
        int runs = 0;
        long lineageBytes = 0;
        for (Whole copy : copies) {
            if (!copy.intake.detached) {
                copy.intake.checkSound();
                runs += copy.intake.partition.journal().syncCopy();
                lineageBytes += Math.max(
                        copy.stand.lineage().maxStoredBytes(),
                        copy.intake.partition.journal().lineageBytes());
                attached.add(copy);
            }
        }
        if (!attached.isEmpty()) {
            attached.get(0).intake.journal.commit(runs, lineageBytes, () -> {
                for (Whole copy : attached) {
                    PartitionJournal own = copy.intake.partition.journal();
                    own.branched(copy.stand.lineage());
                    own.completeCopy(state, copy.stand.position(), copy.intake.size());
                }
            });
        }
        for (Whole copy : attached) {
            copy.intake.completeRows.completeCopy(copy.intake, state, copy.stand);
        }
    }

    /** Ends an intake that was supplied nothing, and gives the partition its old state back. */
    public void undo() {
        whileAttached(completeRows::restoreState);
    }

    /**
     * Ends the intake. The partition is left with the last complete rows that it had, and their state. If it had none,
     * it is {@code EVICTED}.
     */
    @Override
    public void close() {
        try {
            if (!detached) {
                whileAttached(completeRows::restore);
            }
        } catch (IllegalStateException e) {
            // The store was closed or the table dropped, and the pages went with it.
        }
    }

    /** Throws if a key that the host wrote could not be remembered, or the copy could not be written to the disk. */
    public void checkSound() {
        localKeys.checkComplete();
        partition.journal().checkCopy();
    }

    @Override
    public long position() {
        return completeRows.position();
    }

    @Override
    public @Nullable PartitionData completeData() {
        return completeRows.data();
    }

    @Override
    public boolean takesHostWrites() {
        return !mode.isMirror();
    }

    @Override
    public boolean hostHasWritten(RowList keys, int from, int to) {
        return localKeys.containsAll(keys, from, to);
    }

    @Override
    public void noteHostWrites(RowList keys, int from, int to, IntPredicate applied, IntPredicate hadRow) {
        localKeys.addApplied(keys, from, to, applied, hadRow);
        completeRows.noteHostWrite();
    }

    @Override
    public void detach() {
        detached = true;
        localKeys.release();
        completeRows.releaseSetAside();
    }

    @Override
    public long verify() {
        return localKeys.verify() + completeRows.verify();
    }

    /** Runs a change of the partition's state or data, with its writers kept out. */
    private void whileAttached(Runnable change) {
        partition.locks.exclusively(() -> {
            if (!detached) {
                change.run();
            }
        });
    }

    /** Runs a change of some rows, between two of the host's writes. */
    private void inTurnWhileAttached(Runnable change) {
        partition.locks.inTurn(() -> {
            if (!detached) {
                change.run();
            }
        });
    }
}
