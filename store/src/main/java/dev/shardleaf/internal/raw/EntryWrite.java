package dev.shardleaf.internal.raw;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.EntryUpdater;
import dev.shardleaf.core.internal.IndexScratch;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.core.internal.RowSelection;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import java.util.Arrays;
import java.util.function.IntPredicate;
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
abstract class EntryWrite implements EntryUpdater {
    /** A replaced row is freed only when its run is settled, so this bounds the memory that a batch needs twice. */
    private static final int MAX_UNSETTLED_BYTES = 64 << 10;

    private final IndexScratch indexes;
    private final ChangeReporter reporter = new ChangeReporter();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final RowSelection toCreate = new RowSelection();
    private long[] links = {};

    /** For each row, the link that was created ahead and that the index has not been given. */
    private long[] created = {};

    private boolean[] applied = {};
    private @Nullable IntPredicate filter;
    private int unsettledBytes;
    private long changes;
    private long rolledBack;

    @SuppressWarnings("NullAway.Init") // Set for the length of a write.
    private LocalPartition partition;

    @SuppressWarnings("NullAway.Init")
    private RowHeap heap;

    @SuppressWarnings("NullAway.Init")
    RowList rows;

    EntryWrite(IndexScratch indexes) {
        this.indexes = indexes;
    }

    /** Returns whether a put's row is to be created ahead of its entry, given a guess at whether its key is absent. */
    abstract boolean createsAhead(boolean looksAbsent);

    /** Returns whether the write can go on without the rows that it wanted to create ahead. */
    boolean canCreateLater() {
        return true;
    }

    /** Starts on a range of a batch. The rows of each later call to {@link #write} must ascend strictly in the index's order. */
    final void begin(RowList batch, int from, int to) {
        if (applied.length < batch.size()) {
            int capacity = Math.max(batch.size(), 2 * applied.length);
            links = new long[capacity];
            created = new long[capacity];
            applied = new boolean[capacity];
        }
        Arrays.fill(applied, from, to, false);
        rows = batch;
        changes = 0;
        rolledBack = 0;
    }

    /** Sets what is asked about each row, once, while its leaf is reserved. A row that it refuses changes nothing. */
    final void admitting(@Nullable IntPredicate newFilter) {
        filter = newFilter;
    }

    final boolean admits(int row) {
        return filter == null || filter.test(row);
    }

    /** Writes some of the batch's rows. A lookahead, if given, shares our scratch and has just looked at them. */
    final void write(LocalPartition target, int from, int to, @Nullable Lookahead lookahead) {
        PartitionData data = target.holding().data();
        partition = target;
        heap = data.heap;
        long changesBefore = changes;
        try {
            createRows(from, to, lookahead);
            indexes.of(data.index).update(data.index, rows, from, to, this, lookahead != null);
        } finally {
            rollBackUnused(from, to);
            target.countChanges(changes - changesBefore);
        }
    }

    /** Returns whether the row's key is as the write wanted it, whether or not that was a change. */
    final boolean isApplied(int row) {
        return applied[row];
    }

    final long changes() {
        return changes;
    }

    final long rolledBack() {
        return rolledBack;
    }

    @Override
    public final void preview(long[] current, int from, int to) {
        prefetcher.fetch(partition.table().pool(), current, from, to);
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
            changes++;
            reporter.saveBefore(partition, previous);
            reporter.report(partition, decided);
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
        long ahead = created[row];
        if (ahead != Link.NONE) {
            created[row] = Link.NONE;
            return ahead;
        }
        if (source.isRemoval(sourceRow)) {
            return Link.NONE;
        }
        if (current != Link.NONE) {
            reporter.saveBefore(partition, current);
            if (heap.update(current, source, sourceRow)) {
                changes++;
                reporter.report(partition, current);
                return current;
            }
        }
        long link = heap.insertDataRow(source, sourceRow);
        unsettledBytes += current == Link.NONE ? 0 : source.rowBytes(sourceRow);
        return link;
    }

    /** Appends the row of a key whose leaf is reserved, if it has one. */
    final void readCurrent(long current, RowBuffer out) {
        heap.reader().read(current, out);
    }

    private void createRows(int from, int to, @Nullable Lookahead lookahead) {
        if (to - from == 1 && canCreateLater()) {
            return;
        }
        toCreate.reset(rows);
        for (int row = from; row < to; row++) {
            if (createsAhead(lookahead != null && lookahead.looksAbsent(row))) {
                toCreate.add(rows, row);
            }
        }
        try {
            heap.insertDataRows(toCreate, 0, toCreate.size(), links);
            for (int i = 0; i < toCreate.size(); i++) {
                created[toCreate.position(i)] = links[i];
            }
        } catch (OutOfPagesException e) {
            // One by one, the batch may still fit: its replaced rows make room, and its updates in place need none.
            if (!canCreateLater()) {
                throw e;
            }
        } finally {
            toCreate.clear();
        }
    }

    private void rollBackUnused(int from, int to) {
        for (int row = from; row < to; row++) {
            if (created[row] != Link.NONE) {
                heap.remove(created[row]);
                created[row] = Link.NONE;
                rolledBack++;
            }
        }
    }
}
