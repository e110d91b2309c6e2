package dev.shardleaf.internal.write;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.PartitionLocks;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.partition.Receiver;
import dev.shardleaf.internal.partition.RoomRequest;
import dev.shardleaf.internal.partition.SortedBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which rows get into and out of partitions. Puts, closures, commits, removals, expiry, eviction, the preloader and
 * recovery all come here, and a single put is a batch of one.
 *
 * <ol>
 *   <li><b>Reserve</b> room in the journal, and tell the {@link RoomSource} what is coming. No lock is held yet.
 *   <li><b>Pin</b> the partitions. Then, for each in its turn:
 *   <li><b>Create rows</b> for the keys that look new, together and with no index lock held ({@link RowCreator}).
 *   <li><b>Set entries</b>. The index takes the keys a page at a time, and asks the {@link EntrySetter} what each is to become.
 *   <li><b>Settle</b>: free each row that was replaced, and roll back each that got no entry.
 *   <li><b>Record</b> what changed in the journal, as one piece, and unpin.
 * </ol>
 *
 * {@link #write(SortedBatch)} is the whole sequence. A caller who already holds a partition takes the later steps one by one.
 *
 * <p>Three things can cut a write short. If pages run out, the writer settles, lets go of the index, asks for room and goes on. If the
 * caller's own code throws, the rows before it are settled and recorded. An {@link Error} anywhere else stops the store, since no step can
 * be trusted to undo it.
 *
 * <p>Reusable, for one thread at a time.
 */
public final class PartitionWriter {
    final RowCreator creator = new RowCreator();
    final EntrySetter entries = new EntrySetter(creator);
    final IndexScratch indexes = new IndexScratch();

    private @Nullable ClosureResults closureResults;
    private @Nullable IntUnaryOperator groupOfRow;
    private boolean related;
    private boolean mayEvict;

    /** The row at which the index's lookups ahead can be taken up, if any. */
    private int continuesAt;

    @SuppressWarnings("NullAway.Init") // Set before each step.
    private LocalPartition partition;

    /** Starts on a range of rows. Those that are written in one call must ascend strictly in the index's order. */
    public PartitionWriter begin(RowList rows, int from, int to) {
        end();
        creator.ensureCapacity(to);
        entries.begin(rows, from, to);
        related = false;
        mayEvict = true;
        continuesAt = -1;
        return this;
    }

    /** Has only the rows written that a condition admits. */
    public PartitionWriter onlyIf(@Nullable Condition condition) {
        entries.condition = condition;
        return this;
    }

    /** Has hooks told that this is why rows go, and no clock read. Rows that expire or are evicted wait for no other writer. */
    public PartitionWriter because(Change.Cause cause) {
        entries.fixedCause = cause;
        return this;
    }

    /** Has a partition's new rows lie together, or those of each group if they have groups. Otherwise they fill the smallest holes. */
    public PartitionWriter placing(boolean together, @Nullable IntUnaryOperator groups) {
        related = together;
        groupOfRow = groups;
        return this;
    }

    /** Has each key become what a closure makes of it, instead of its row. */
    void computing(RowRule rule) {
        closureResults = closureResults == null ? new ClosureResults() : closureResults;
        closureResults.begin(rule, entries.rows.size());
        entries.closure = closureResults;
    }

    /** Lets go of the caller's objects. What became of the rows can still be asked. */
    public void end() {
        if (entries.closure != null) {
            entries.closure.end();
        }
        entries.batch = null;
        entries.condition = null;
        entries.closure = null;
        groupOfRow = null;
    }

    /** Writes a batch whose rows were given to {@link #begin}. The caller then waits for the journal. */
    void write(SortedBatch batch) {
        RawTable table = batch.table();
        if (!entries.renews) {
            table.paceForListeners();
        }
        entries.journalBytes = batch.journalBytes();
        table.journal().reserve(entries.journalBytes, batch.onlyRemoves());
        entries.batch = batch;
        try {
            table.enterWrite();
            try {
                pinAndWrite(batch, table);
            } finally {
                table.leaveWrite();
            }
        } catch (Detour fromCaller) {
            throw fromCaller.unwrap();
        } finally {
            table.journal().unreserve(entries.journalBytes);
        }
    }

    /** Creates rows, sets entries and settles, in a partition that the caller holds. The caller then {@linkplain #record records}. */
    public void write(LocalPartition held, int from, int to) {
        try {
            invokeAll(held, from, to);
        } finally {
            rollBack(held, from, to);
        }
    }

    /** Creates a range of rows now, whether or not their keys look new. If they do not all fit, they are left for later. */
    public void insertDataRows(LocalPartition held, int from, int to) {
        try {
            creator.createAll(held.holding().data().heap, entries.rows, from, to, groupOfRow);
        } catch (Error e) {
            throw stop(held, e);
        }
    }

    /** Sets the entries of a range of keys, and frees the rows that they replace. Call {@link #rollBack} even if this throws. */
    public void invokeAll(LocalPartition held, int from, int to) {
        try {
            enter(held);
            setEntries(from, to);
        } catch (Detour fromCaller) {
            throw fromCaller.unwrap();
        } catch (Error e) {
            throw stop(held, e);
        }
    }

    /** Frees each row of a range that was created and got no entry. */
    public void rollBack(LocalPartition held, int from, int to) {
        try {
            creator.rollBack(
                    held.table().pool().isStopped() ? null : held.holding().data().heap, from, to);
        } catch (Error e) {
            throw stop(held, e);
        }
    }

    /** Has the journal record what has changed within a range since the last call, as one change that leads to this position. */
    public void record(LocalPartition held, int from, int to, long position) {
        try {
            if (entries.hasUnrecordedRows() && !held.table().pool().isStopped()) {
                entries.record(held, from, to, position);
            }
        } catch (Error e) {
            throw stop(held, e);
        }
    }

    /** Like {@link #record(LocalPartition, int, int, long)}, at the partition's own position. */
    public void record(LocalPartition held, int from, int to) {
        if (entries.hasUnrecordedRows()) {
            record(held, from, to, held.position());
        }
    }

    /** Returns whether a key is as the write wanted it, whether or not that was a change. */
    public boolean isApplied(int row) {
        return entries.isApplied(row);
    }

    public long changes() {
        return entries.changes;
    }

    void enter(LocalPartition held) {
        partition = held;
        entries.enter(held);
    }

    /** Checks every partition before it changes any. It is too long to inline, on purpose. */
    private void pinAndWrite(SortedBatch batch, RawTable table) {
        assert batch == entries.batch && batch.rows() == entries.rows : "begun on other rows";
        try (var inside = entries.closure == null ? null : Closures.enter(table.pool())) {
            table.prepareRanking(batch.rows());
            if (batch.rows().size() > 1) {
                table.noteWrites(batch.rows(), entries.closure == null);
            }
            mayEvict = table.room().prepare(batch, entries.closure != null);
            batch.pin();
            table.checkOpen();
            // A copy that is being received takes the host's puts and removals, which do not depend on what it holds.
            boolean blind = entries.condition == null && entries.closure == null;
            for (int section = 0; section < batch.sections(); section++) {
                LocalPartition target = batch.partition(section);
                PartitionState state = target.shown().state();
                if (state != PartitionState.OWNING
                        && !(blind && target.takesBlindWrites(batch.rows(), batch.from(section), batch.to(section)))) {
                    throw table.refusal(target.number(), state, blind ? "written" : "updated");
                }
            }
            for (int section = 0; section < batch.sections(); ) {
                section = writeSection(batch, section);
            }
            table.pool().writeGate().checkNotFailed(); // What has not been recorded must not be acknowledged.
        } catch (Error e) {
            throw table.pool().stop(e);
        } finally {
            batch.unpin();
        }
    }

    /** Writes one partition's rows in its turn, and returns the next section to write. */
    private int writeSection(SortedBatch batch, int section) {
        LocalPartition target = batch.partition(section);
        int from = batch.from(section);
        target.locks.takeTurnIfOrdered();
        try {
            batch.table().pool().writeGate().checkNotFailed(); // The last holder of the turn may have been cut short.
            enter(target);
            if (entries.condition != null) {
                entries.condition.enter(target);
            }
            if (groupOfRow != null) {
                insertDataRows(target, from, batch.to(section));
            }
            setEntries(from, batch.to(section));
            if (batch.rows().size()
                    == 1) { // By now its cell has been fetched, and no one can evict before the turn ends.
                batch.table().noteWrites(batch.rows(), entries.closure == null);
            }
            return section + 1;
        } catch (StoreFullException full) {
            if (entries.closure != null || batch.table().evicts() || !hasRemovalsFrom(from)) {
                throw full;
            }
            writeRemovalsFirst(batch, section);
            return batch.sections();
        } catch (Error e) {
            throw stop(target, e);
        } finally {
            endSection(batch, section);
        }
    }

    /**
     * Key order may have put a row before the removal that makes room for it. The turns of all the partitions that are left are kept
     * through both passes, so that each section is still one change in the journal. An evicting table has no use for this, since eviction
     * could have taken those rows too, and the holder of one of those turns may be waiting to evict in another.
     */
    private void writeRemovalsFirst(SortedBatch batch, int first) {
        try {
            for (int section = first + 1; section < batch.sections(); section++) {
                batch.partition(section).locks.takeTurnIfOrdered();
            }
            for (boolean removals : new boolean[] {true, false}) {
                for (int section = first; section < batch.sections(); section++) {
                    enter(batch.partition(section));
                    for (int row = batch.from(section); row < batch.to(section); row++) {
                        if (!isApplied(row) && batch.rows().isRemoval(row) == removals) {
                            setEntries(row, row + 1);
                        }
                    }
                }
            }
        } catch (Error e) {
            throw stop(partition, e);
        } finally {
            for (int section = first + 1; section < batch.sections(); section++) {
                endSection(batch, section);
            }
        }
    }

    /** Settles, records and ends the turn. It throws nothing, so that no turn is left taken: an error stops the store. */
    private void endSection(SortedBatch batch, int section) {
        LocalPartition done = batch.partition(section);
        int from = batch.from(section);
        int to = batch.to(section);
        try {
            rollBack(done, from, to);
            record(done, from, to);
            Receiver receiver = done.holding().receiver();
            if (receiver != null && !done.table().pool().isStopped()) {
                receiver.noteHostWrites(batch.rows(), from, to, entries::isApplied, entries::hadRow);
            }
        } catch (Error e) {
            stop(done, e);
        } finally {
            if (entries.closure != null) {
                entries.closure.forgetResults();
            }
            done.locks.endAnyTurn();
        }
    }

    private void setEntries(int from, int to) {
        try {
            RuntimeException obstacle = tryToSet(from, to);
            if (obstacle != null) {
                setRest(from, to, obstacle);
            }
        } finally {
            entries.setFence(false);
        }
    }

    /** Returns what was in the way, if the keys are not all set: a lack of pages, or a fence. It is too long to inline, on purpose. */
    private @Nullable RuntimeException tryToSet(int from, int to) {
        assert 0 <= from && from <= to && to <= entries.rows.size() : from;
        PartitionData data = partition.holding().data();
        IndexAccess access = indexes.of(data.index);
        SortedBatch batch = entries.batch;
        boolean continues = from == continuesAt;
        continuesAt = -1;
        creator.beginGroup(data.heap, related, from, to);
        try {
            if (entries.fixedCause == Change.Cause.EXPIRED || entries.fixedCause == Change.Cause.EVICTED) {
                access.removeWithoutWaiting(data.index, entries.rows, from, to, entries);
            } else if (batch != null && to == batch.endOfIndex(from)) {
                access.invokeAll(batch, entries.rows, from, to, entries.rows.size(), continues, entries);
                continuesAt = to;
            } else {
                access.invokeAll(data.index, entries.rows, from, to, entries);
            }
            return null;
        } catch (OutOfPagesException full) {
            return full;
        } catch (Detour detour) {
            if (detour.isFence()) {
                return detour;
            }
            throw detour;
        } finally {
            creator.endGroup();
            entries.count();
        }
    }

    /** Goes on with a few rows at a time, and with one where room has been made twice in vain. */
    private void setRest(int from, int to, RuntimeException firstObstacle) {
        PartitionData data = partition.holding().data();
        RoomRequest request = new RoomRequest(data.owner);
        request.table = partition.table();
        creator.rollBack(data.heap, from, to); // They would take the room that is about to be made.
        try {
            RuntimeException obstacle = firstObstacle;
            for (int next = entries.firstWhere(false, from, to); next < to; ) {
                if (!entries.hasResult(next)) {
                    entries.setFence(false);
                }
                if (obstacle instanceof OutOfPagesException full && !makeRoom(request, from, next, to)) {
                    throw partition.table().full(full);
                }
                if (obstacle instanceof Detour && !entries.hasResult(next)) {
                    partition.locks.awaitNoFence();
                }
                int start = next;
                int end = entries.firstWhere(
                        true, start, Math.min(to, start + (request.asked > 1 ? 1 : IndexProbes.LANES)));
                obstacle = tryToSet(start, end);
                creator.rollBack(data.heap, start, end);
                next = entries.firstWhere(false, start, to);
                request.asked = next > start ? 0 : request.asked;
            }
        } finally {
            data.owner.stopGathering();
        }
    }

    /** Returns whether the row at {@code next} is worth another try. */
    private boolean makeRoom(RoomRequest request, int from, int next, int to) {
        if (entries.batch != null && partition.evicts()) {
            record(partition, from, to); // The evictions have to be recorded after these.
        }
        int chainPages = partition.holding().data().heap.chainPages(entries.wantedBytes(next));
        long leastPages = chainPages == 0 ? 1 : chainPages + RowHeap.PAGES_BESIDE_CHAIN;
        long laterBytes = partition.evicts() ? 0 : entries.rows.bytes(next + 1, Math.min(to, next + IndexProbes.LANES));
        request.pages(
                leastPages, leastPages + Math.min(laterBytes / partition.table().pageBytes(), IndexProbes.LANES));
        request.smallRows = chainPages == 0 ? to - next : 0;
        request.mayEvict = mayEvict;
        request.held = heldPartitions();
        request.loan =
                entries.hasUnrecordedRows() ? PartitionLocks.Loan.MOVE_ROWS : PartitionLocks.Loan.MOVE_OR_REMOVE_ROWS;
        boolean made = partition.table().room().makeRoom(request);
        entries.enter(partition); // Time has passed.
        return made;
    }

    private List<LocalPartition> heldPartitions() {
        List<LocalPartition> held = new ArrayList<>(List.of(partition));
        SortedBatch batch = entries.batch;
        for (int section = 0; batch != null && section < batch.sections(); section++) {
            if (batch.partition(section) != partition) {
                held.add(batch.partition(section));
            }
        }
        held.removeIf(other -> !other.locks.turn().isHeldByCurrentThread());
        return held;
    }

    private boolean hasRemovalsFrom(int from) {
        return IntStream.range(from, entries.rows.size())
                .anyMatch(row -> entries.rows.isRemoval(row) && !isApplied(row));
    }

    private static Error stop(LocalPartition where, Error cause) {
        return where.table().pool().stop(cause);
    }
}
