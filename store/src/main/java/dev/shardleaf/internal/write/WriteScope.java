package dev.shardleaf.internal.write;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.partition.RawTable;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * One write from start to end, and all its scratch: the batch's rows, their order, the pinned partitions, and what was
 * applied. A single put is a batch of one. Reusable, for one thread at a time.
 */
public final class WriteScope implements AutoCloseable {
    public static final ScratchPool<WriteScope> POOL = new ScratchPool<>(WriteScope::new);
    private static final int KEPT_BYTES = 1 << 20;
    private static final int KEPT_ROWS = 16 << 10;

    private final RowBuffer rows = RowBuffer.forBatch();
    private final RowEncoder encoder = new RowEncoder(rows);
    private final SortedRows sorted = new SortedRows();
    private final Shares shares = new Shares();

    private final IndexScratch indexes = new IndexScratch();
    private final ShareWriter shareWriter = new ShareWriter(sorted, shares, indexes);
    private final Overwrite overwrite = new Overwrite(indexes);
    private final Preload preload = new Preload(indexes);
    private final Compute compute = new Compute(indexes, sorted);
    private final Append append = new Append(indexes, sorted);
    private int[] partitionNumbers = {};
    private boolean awaitsJournal = true;

    // What the last write did: nothing past its rows, and of those all, or else the marked ones.
    private int writtenRows;
    private @Nullable BitSet partlyApplied;

    /** Returns a pooled scope, which closing gives back. One that is made with {@code new} needs no closing. */
    public static WriteScope borrow() {
        return POOL.borrow();
    }

    /** Returns a scope of the caller's own, whose writes return before they are durable. The caller syncs the journal. */
    public static WriteScope unacknowledged() {
        WriteScope scope = new WriteScope();
        scope.awaitsJournal = false;
        return scope;
    }

    /** Holds the batch. Its keys must be within the table's limit. */
    public RowBuffer rows() {
        return rows;
    }

    /** Appends to {@link #rows()}. */
    public RowEncoder encoder() {
        return encoder;
    }

    /** Has the rows packed as tightly as they go, until {@link #clear}, because they have nothing to do with each other. */
    public void placeUnrelated() {
        shareWriter.place(false, null);
    }

    /** Has the rows of each group placed together, until {@link #clear}. The array has a group's number for each row. */
    public void placeInGroups(int[] numbers) {
        shareWriter.place(true, numbers);
    }

    /** Returns the bytes of the arrays that grow with a batch. Any thread may ask, and may get an earlier figure. */
    public long heapBytes() {
        long ownBytes = rows.heapBytes()
                + sorted.heapBytes()
                + shares.heapBytes()
                + (long) Integer.BYTES * partitionNumbers.length;
        return ownBytes + overwrite.heapBytes() + preload.heapBytes() + compute.heapBytes();
    }

    /** Returns {@link #heapBytes}, which never falls, and the most bytes of pages that were ever held ahead of need. */
    public long peakBytes(RawTable table) {
        int pages = Math.max(
                overwrite.peakReservedPages(), Math.max(preload.peakReservedPages(), compute.peakReservedPages()));
        return heapBytes() + (long) pages * table.pageBytes();
    }

    /** Applies the batch's puts and removals, and returns how many keys changed. */
    public long overwrite(RawTable table) {
        return write(table, overwrite);
    }

    /** Returns how many of the keys that the last {@link #overwrite} changed had an expired row, and so counted as absent. */
    public long expiredRows() {
        return overwrite.expiredRows();
    }

    /** Puts those of the batch's rows whose keys are absent, and returns how many. Of a repeated key, the first counts. */
    public long loadAbsent(RawTable table) {
        return write(table, preload);
    }

    /** Returns how many rows the last {@link #loadAbsent} put, even if it failed, provided that it applied any. */
    public long loadedRows() {
        return preload.changes();
    }

    /** Passes each of the batch's keys through the rule, which runs as a closure, and returns how many changed. */
    public long compute(RawTable table, RowRule rule) {
        try {
            return write(table, compute.by(rule));
        } finally {
            compute.clear();
        }
    }

    /** Puts rows under generated keys that are less than {@code idBound}, and returns how many of those were taken. */
    int append(RawTable table, long idBound) {
        write(table, append.below(idBound));
        return append.taken();
    }

    /** Returns whether the last {@link #append} put the row at this position of the batch. */
    boolean isAppended(int position) {
        return isApplied(position) && !append.refused(position);
    }

    /** Returns whether the last write applied the row at this position of the batch. */
    public boolean isApplied(int position) {
        return position < writtenRows && (partlyApplied == null || partlyApplied.get(position));
    }

    public void clear() {
        rows.clear();
        shareWriter.place(true, null);
        writtenRows = 0;
    }

    @Override
    public void close() {
        if (rows.size() <= KEPT_ROWS && rows.array().length <= KEPT_BYTES) {
            clear();
            POOL.giveBack(this);
        }
    }

    private long write(RawTable table, EntryWrite write) {
        writtenRows = 0;
        partlyApplied = null;
        table.checkCanPlaceKeys();
        sort(table);
        if (write == preload) {
            sorted.preferFirstRows();
        }
        write.begin(sorted.distinct(), 0, sorted.distinct().size());
        Journal journal = table.journal();
        try {
            table.paceForListeners();
            long journalBytes = table.journalBytes(rows.bytes(), rows.size());
            journal.reserve(journalBytes, rows.areRemovals(0, rows.size()));
            try {
                writePinned(table, write);
            } finally {
                journal.unreserve(journalBytes + compute.takeJournalBytes());
            }
        } catch (Throwable e) {
            if (write.changes() > 0) {
                table.acknowledgeDespite(e);
            }
            throw e;
        }
        if (awaitsJournal) {
            journal.acknowledge();
        }
        return write.changes();
    }

    private void writePinned(RawTable table, EntryWrite write) {
        table.enterWrite();
        try (var inside = write == compute ? Closures.enter() : null) {
            table.eviction().noteWrites(table, sorted.distinct(), write != compute);
            shares.pin(table, sorted, partitionNumbers, write == overwrite);
            if (!table.evicts() && shares.haveDeadlines()) {
                table.room().reclaimAhead(write == compute ? RowFormat.MAX_ROW_BYTES : rows.bytes());
            }
            shareWriter.writeShares(write);
            writtenRows = rows.size();
        } catch (OutOfPagesException e) {
            throw table.full(e);
        } finally {
            shares.unpin();
            table.leaveWrite();
            if (writtenRows < rows.size()) {
                recordPartialWrite(write);
            }
        }
    }

    private void sort(RawTable table) {
        if (partitionNumbers.length < rows.size()) {
            partitionNumbers = new int[Math.max(rows.size(), 2 * partitionNumbers.length)];
        }
        table.placer().partitionsOf(rows, partitionNumbers);
        sorted.sort(rows, partitionNumbers, table.order());
    }

    private void recordPartialWrite(EntryWrite write) {
        BitSet applied = new BitSet();
        for (int row = 0; row < sorted.distinct().size(); row++) {
            for (int repeat = 0; write.isApplied(row) && repeat < sorted.repeats(row); repeat++) {
                applied.set(sorted.position(row, repeat));
            }
        }
        partlyApplied = applied;
        writtenRows = rows.size();
    }
}
