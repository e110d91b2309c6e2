package dev.shardleaf.internal.write;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.partition.ChangeReporter;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.Moment;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.versions.Generation;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The write path, for sorted rows of one pinned partition:
 *
 * <ol>
 *   <li>create rows, for the keys that look new, with no index lock held;
 *   <li>initialise entries, a leaf at a time;
 *   <li>settle: free each row that was replaced, and roll back each that got no entry, on any throwable.
 * </ol>
 *
 * A subclass says which rows to create ahead, and what each key is to become. Reusable, for one thread at a time.
 */
public abstract class EntryWrite implements EntryUpdater {
    /** A replaced row is freed only when its run is settled, so this bounds the memory that a batch needs twice. */
    private static final int MAX_UNSETTLED_BYTES = 64 << 10;

    private final IndexScratch indexes;
    private final ChangeReporter reporter = new ChangeReporter();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final RowCreator creator = new RowCreator();
    private final ChangedRows changedRows = new ChangedRows();
    private final Moment now = new Moment();
    private final BitSet expired = new BitSet();
    private boolean[] applied = {};
    private @Nullable IntPredicate filter;
    private @Nullable Generation seenRows;
    private boolean journaled;
    private int unsettledBytes;
    private long changes;
    private long expiredRows;
    private long rolledBack;

    @SuppressWarnings("NullAway.Init") // Set for the length of a write.
    private LocalPartition partition;

    @SuppressWarnings("NullAway.Init")
    private RowHeap heap;

    @SuppressWarnings("NullAway.Init")
    public RowList rows;

    EntryWrite(IndexScratch indexes) {
        this.indexes = indexes;
    }

    /** Returns whether a put's row is to be created ahead of its entry, given a guess at whether its key is absent. */
    abstract boolean createsAhead(int row, boolean looksAbsent);

    /** Returns whether the write can go on without the rows that it wanted to create ahead. */
    boolean canCreateLater() {
        return true;
    }

    /** Is called before rows are written to a partition, in the writer's turn, and possibly more than once. */
    void enter(LocalPartition target) {}

    /**
     * Returns whether rows that found no page are worth another try. A closure must not run twice, and a preload has
     * created its rows with no index page held.
     */
    boolean canBeRetried() {
        return false;
    }

    /** Starts on a range of a batch. The rows of each later call to {@link #write} must ascend strictly in the index's order. */
    public final void begin(RowList batch, int from, int to) {
        if (applied.length < batch.size()) {
            applied = new boolean[Math.max(batch.size(), 2 * applied.length)];
        }
        creator.makeRoom(batch.size());
        Arrays.fill(applied, from, to, false);
        rows = batch;
        expired.clear();
        changes = 0;
        expiredRows = 0;
        rolledBack = 0;
    }

    /** Sets what is asked about each row, once, while its leaf is reserved. A row that it refuses changes nothing. */
    public final void admitting(@Nullable IntPredicate newFilter) {
        filter = newFilter;
    }

    final boolean admits(int row) {
        return filter == null || filter.test(row);
    }

    /**
     * Creates the rows of a share ahead, each group's together, whether or not their keys look new. If they do not fit,
     * they are left for {@link #write} to create. Call {@link #endShare} even if this throws.
     */
    final void createInGroups(LocalPartition target, int from, int to, IntUnaryOperator groupOfRow) {
        heap = target.holding().data().heap;
        try {
            creator.createInGroups(heap, rows, from, to, groupOfRow);
        } catch (OutOfPagesException e) {
            creator.rollBack(heap, from, to);
        }
    }

    /**
     * Has the new rows of the next calls to {@link #write}, which cover this range, placed as one group. Call {@link #endShare}
     * after them. A single row needs no group, and takes its stripe's open page, unless it must be created ahead.
     */
    final void beginShare(LocalPartition target, int from, int to, boolean related) {
        heap = target.holding().data().heap;
        if (createsRowsFirst(from, to)) {
            creator.beginShare(heap, related && to - from > 1, from, to);
        }
    }

    /** Gives back what the share holds: its page, its extent and the rows that have no entry. */
    final void endShare(int from, int to) {
        rolledBack += creator.rollBack(heap, from, to);
        creator.endShare();
    }

    /** Writes a range as one whole share, of unrelated rows. */
    public final void writeShare(LocalPartition target, int from, int to) {
        beginShare(target, from, to, false);
        try {
            write(target, from, to, null);
        } finally {
            creator.endShare();
        }
    }

    /**
     * Writes some of the batch's rows. Only within a share are any created ahead. A lookahead, if given, shares our scratch and
     * has just looked at them.
     */
    final void write(LocalPartition target, int from, int to, @Nullable Lookahead lookahead) {
        enter(target);
        PartitionData data = target.holding().data();
        partition = target;
        heap = data.heap;
        seenRows = data.generation.isSeen() ? data.generation : null;
        journaled = target.isJournaled();
        if (journaled) {
            changedRows.makeRoom(rows.size());
        }
        now.forget();
        long changesBefore = changes;
        long expiredBefore = expiredRows;
        try {
            if (creator.isInShare() && createsRowsFirst(from, to)) {
                createRows(from, to, lookahead);
            }
            update(indexes.of(data.index), data.index, from, to, lookahead != null);
        } finally {
            rolledBack += creator.rollBack(heap, from, to);
            target.countChanges(changes - changesBefore);
            target.table().meters().add(Count.EXPIRATIONS, expiredRows - expiredBefore);
        }
    }

    /** Has the index ask about each key of a range. */
    void update(IndexAccess access, Index index, int from, int to, boolean probed) {
        access.update(index, rows, from, to, this, probed);
    }

    /** Returns why the row that a key had is going. */
    Change.Cause causeOf(int row) {
        return expired.get(row) ? Change.Cause.EXPIRED : Change.Cause.REMOVED;
    }

    /** Returns whether a key that is being decided has an expired row. Only an {@code OWNING} partition is the judge of that. */
    final boolean findsExpired(int row, long current) {
        if (!heap.reader().hasDeadlines() || partition.state() != PartitionState.OWNING) {
            return false;
        }
        expired.set(row, now.hasPassed(partition.table(), heap.reader().deadline(current)));
        return expired.get(row);
    }

    /** Has the clock read again when it is next needed. */
    final void forgetTime() {
        now.forget();
    }

    /** Has the journal, if any, record as one change all that has changed within a range since the last call. It never throws. */
    public final void record(LocalPartition target, int from, int to, long position) {
        if (target.isJournaled() && from < to) {
            changedRows.record(this, target, from, to, position);
        }
    }

    /** Is called when the writer is done with a partition. */
    void leave() {}

    /** Returns whether a key had a row. Only a write that a host may send to a copy has to know. */
    public boolean foundRow(int row) {
        return false;
    }

    /** Returns the length of the row that a key which was not applied is to get. */
    int wantedBytes(int row) {
        return rows.rowBytes(row);
    }

    /** Returns the first row of a range for which {@link #isApplied} gives this answer, or the range's end. */
    final int firstWhere(boolean isApplied, int from, int to) {
        int row = from;
        while (row < to && applied[row] != isApplied) {
            row++;
        }
        return row;
    }

    /** Returns the list that has what the changed keys became. */
    RowList newRows() {
        return rows;
    }

    /** Returns where in {@link #newRows} a changed key is. */
    int newRow(int row) {
        return row;
    }

    final long heapBytes() {
        return applied.length + creator.heapBytes();
    }

    final int peakReservedPages() {
        return creator.peakReservedPages();
    }

    /** Returns whether the row's key is as the write wanted it, whether or not that was a change. */
    public final boolean isApplied(int row) {
        return applied[row];
    }

    final long changes() {
        return changes;
    }

    /** Returns how many of the {@link #changes} replaced or removed an expired row. */
    final long expiredRows() {
        return expiredRows;
    }

    public final long rolledBack() {
        return rolledBack;
    }

    @Override
    public final void preview(long[] current, int from, int to) {
        prefetcher.fetch(partition.table().pool(), current, from, to);
    }

    @Override
    public final void previewInsert() {
        heap.touchOpenPage();
    }

    @Override
    public final boolean needsSettling() {
        return unsettledBytes > MAX_UNSETTLED_BYTES;
    }

    @Override
    public final void settle(int row, long previous, long decided, boolean inIndex) {
        applied[row] = inIndex;
        unsettledBytes = 0;
        if (previous == decided) {
            return;
        }
        if (inIndex) {
            countChange(row);
            reporter.saveBefore(partition, previous);
            reporter.report(partition, decided, causeOf(row));
        } else if (decided != Link.NONE) {
            rolledBack++;
        }
        long unreachable = inIndex ? previous : decided;
        if (unreachable != Link.NONE) {
            heap.remove(unreachable);
        }
    }

    /**
     * Returns the link for a key that is to become the given row, or be removed by it. That is the row created ahead,
     * or else the current row overwritten in place, or else a new row.
     */
    final long store(int row, long current, RowList source, int sourceRow) {
        beforeChange(current, source, sourceRow);
        long ahead = creator.claim(row);
        if (ahead != Link.NONE) {
            return ahead;
        }
        if (source.isRemoval(sourceRow)) {
            return Link.NONE;
        }
        if (current != Link.NONE) {
            if (rows.size() == 1) {
                heap.reader().touch(current); // The rows of a batch were fetched together.
            }
            reporter.saveBefore(partition, current);
            if (heap.update(current, source, sourceRow)) {
                countChange(row);
                reporter.report(partition, current, causeOf(row));
                return current;
            }
        }
        long link = creator.createNow(heap, row, current, source, sourceRow);
        unsettledBytes += current == Link.NONE ? 0 : source.rowBytes(sourceRow);
        return link;
    }

    /** Lets open snapshots save what a key that is being decided is about to lose. */
    final void beforeChange(long current, RowList source, int sourceRow) {
        if (seenRows != null && causeOf(sourceRow) == Change.Cause.EVICTED) {
            seenRows.beforeEviction(current, source, sourceRow);
        } else if (seenRows != null) {
            seenRows.beforeChange(current, source, sourceRow);
        }
    }

    /** Appends the row of a key whose leaf is reserved, if it has one. */
    final void readCurrent(long current, RowBuffer out) {
        heap.reader().read(current, out);
    }

    private boolean createsRowsFirst(int from, int to) {
        return to - from > 1 || !canCreateLater();
    }

    private void countChange(int row) {
        changes++;
        expiredRows += causeOf(row) == Change.Cause.EXPIRED ? 1 : 0;
        if (journaled) {
            changedRows.mark(row);
        }
    }

    private void wantRows(int from, int to, @Nullable Lookahead lookahead) {
        for (int row = from; row < to; row++) {
            if (createsAhead(row, lookahead != null && lookahead.looksAbsent(row))) {
                creator.want(row);
            }
        }
    }

    private void createRows(int from, int to, @Nullable Lookahead lookahead) {
        wantRows(from, to, lookahead);
        try {
            creator.createWanted(rows, to);
        } catch (OutOfPagesException e) {
            // One by one, the batch may still fit: its replaced rows make room, and its updates in place need none.
            if (!canCreateLater()) {
                throw e;
            }
        }
    }
}
