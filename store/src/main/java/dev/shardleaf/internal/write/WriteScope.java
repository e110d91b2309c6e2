package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.partition.SortedBatch;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A caller's batch on its way to the {@link PartitionWriter}: its rows, their order, and which of them were
 * applied. A single put is a batch of one. Reusable, for one thread at a time.
 */
public final class WriteScope implements AutoCloseable {
    public static final ScratchPool<WriteScope> POOL = new ScratchPool<>(WriteScope::new);
    private static final int KEPT_BYTES = 1 << 20;
    private static final int KEPT_ROWS = 16 << 10;

    private final RowBuffer rows = RowBuffer.forBatch();
    private final RowEncoder encoder = new RowEncoder(rows);
    private final SortedBatch batch = new SortedBatch();
    private final NewIds newIds = new NewIds(batch);

    /** Most of a scope's heap, and so made only once the first write can go ahead. */
    private @Nullable PartitionWriter writer;

    private boolean related = true;
    private @Nullable IntUnaryOperator groupOfRow;
    private boolean awaitsJournal = true;
    private boolean renews;

    /** A write that stopped its store may have left links and page ids here, which would do harm in another store. */
    private boolean isReusable = true;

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
        related = false;
    }

    /** Has the rows of each group placed together, until {@link #clear}. The array has a group's number for each row. */
    public void placeInGroups(int[] numbers) {
        related = true;
        groupOfRow = row -> numbers[batch.order().position(row, 0)];
    }

    /** Returns the bytes of the arrays that grow with a batch. Any thread may ask, and may get an earlier figure. */
    public long heapBytes() {
        PartitionWriter made = writer;
        return rows.heapBytes()
                + batch.heapBytes()
                + (made == null ? 0 : made.entries.heapBytes() + made.creator.heapBytes());
    }

    /** Returns {@link #heapBytes}, which never falls, and the most bytes of pages that were ever held ahead of need. */
    public long peakBytes(RawTable table) {
        PartitionWriter made = writer;
        return heapBytes() + (made == null ? 0 : (long) made.creator.peakReservedPages() * table.pageBytes());
    }

    /** Applies the batch's puts and removals, and returns how many keys changed. */
    public long overwrite(RawTable table) {
        return write(table, null, null);
    }

    /** Returns how many of the keys that the last write changed had an expired row, and so counted as absent. */
    public long expiredRows() {
        return writer == null ? 0 : writer.entries.expiredRows;
    }

    /** Puts those of the batch's rows whose keys are absent, and returns how many. Of a repeated key, the first counts. */
    public long loadAbsent(RawTable table) {
        return write(table, Condition.IF_ABSENT, null);
    }

    /** Puts the rows that were read through, where their keys are absent and the test, given a position, says that they are not stale. */
    public void putLoaded(RawTable table, IntPredicate isCurrent) {
        write(
                table,
                new Condition() {
                    @Override
                    public boolean admits(int row, long current, boolean expired) {
                        return IF_ABSENT.admits(row, current, expired)
                                && isCurrent.test(batch.order().position(row, 0));
                    }

                    @Override
                    public boolean overtakesLoads() {
                        return false;
                    }
                },
                null);
    }

    /** Like {@link #compute}, for a rule that only moves deadlines. It waits for no listener and no sync. */
    void renew(RawTable table, RowRule rule) {
        renews = true;
        try {
            compute(table, rule);
        } finally {
            renews = false;
        }
    }

    /** Returns how many rows the last {@link #loadAbsent} put, even if it failed, provided that it applied any. */
    public long loadedRows() {
        return writer == null ? 0 : writer.changes();
    }

    /** Passes each of the batch's keys through the rule, which runs as a closure, and returns how many changed. */
    public long compute(RawTable table, RowRule rule) {
        return write(table, null, rule);
    }

    /** Puts rows under generated keys that are less than {@code idBound}, and returns how many of those were taken. */
    int append(RawTable table, long idBound) {
        write(table, newIds.below(idBound), null);
        return newIds.taken();
    }

    /** Returns whether the last {@link #append} put the row at this position of the batch. */
    boolean isAppended(int position) {
        return isApplied(position) && !newIds.refused(position);
    }

    /** Returns whether the last write applied the row at this position of the batch. */
    public boolean isApplied(int position) {
        return position < writtenRows && (partlyApplied == null || partlyApplied.get(position));
    }

    public void clear() {
        rows.clear();
        related = true;
        groupOfRow = null;
        writtenRows = 0;
    }

    @Override
    public void close() {
        if (isReusable && rows.size() <= KEPT_ROWS && rows.array().length <= KEPT_BYTES) {
            clear();
            POOL.giveBack(this);
        }
    }

    private long write(RawTable table, @Nullable Condition condition, @Nullable RowRule rule) {
        writtenRows = 0;
        partlyApplied = null;
        table.checkCanPlaceKeys();
        batch.sort(table, rows);
        if (condition != null) {
            batch.order().preferFirstRows();
        }
        PartitionWriter writer = this.writer != null ? this.writer : awaitWriter();
        writer.begin(batch.rows(), 0, batch.rows().size()).onlyIf(condition).placing(related, groupOfRow);
        try {
            if (rule != null) {
                writer.computing(rule);
            }
            writer.entries.renews = renews;
            writer.write(batch);
            writtenRows = rows.size();
        } catch (Throwable e) {
            isReusable &= !table.pool().isStopped();
            notePartialWrite(writer);
            if (writer.changes() > 0) {
                table.acknowledgeDespite(e);
            }
            throw e;
        } finally {
            writer.end();
        }
        if (awaitsJournal && !renews) {
            table.journal().acknowledge();
        }
        return writer.changes();
    }

    /** Scopes are made when many threads write at once, and virtual ones may queue for a partition by the thousand. */
    private PartitionWriter awaitWriter() {
        if (batch.sections() > 0) {
            batch.partition(0).locks.awaitFreeTurn();
        }
        writer = new PartitionWriter();
        return writer;
    }

    private void notePartialWrite(PartitionWriter writer) {
        BitSet applied = new BitSet();
        for (int row = 0; row < batch.rows().size(); row++) {
            for (int repeat = 0; writer.isApplied(row) && repeat < batch.order().repeats(row); repeat++) {
                applied.set(batch.order().position(row, repeat));
            }
        }
        partlyApplied = applied;
        writtenRows = rows.size();
    }
}
