package dev.shardleaf.internal.write;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.Moment;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.SortedBatch;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link PartitionWriter} that the index calls: it decides what each key is to become, and settles the outcome with the
 * row heap, the snapshots and the hooks. It remembers what became of each row. Reusable, for one thread at a time.
 */
final class EntrySetter implements EntryUpdater {
    /** A replaced row is freed only when its page's keys are settled, so this bounds the memory that a batch needs twice. */
    private static final int MAX_UNSETTLED_BYTES = 64 << 10;

    // What is known of a row.
    private static final int APPLIED = 1;
    private static final int UNRECORDED = 2;
    private static final int HAD_ROW = 4;
    private static final int HAD_EXPIRED = 8;

    // What the write is. All but the rows may be null.
    @SuppressWarnings("NullAway.Init")
    RowList rows;

    @Nullable
    SortedBatch batch;

    @Nullable
    Condition condition;

    @Nullable
    ClosureResults closure;

    Change.@Nullable Cause fixedCause;

    /** Whether it changes nothing but deadlines that rows have already, which needs no page. */
    boolean renews;

    // What it has done.
    long changes;
    long expiredRows;
    long journalBytes;

    private final RowCreator creator;
    private final ChangeReporter reporter = new ChangeReporter();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final RowSelection changed = new RowSelection();
    private final Moment now = new Moment();
    private final Detour detour = new Detour();
    private byte[] marks = {};
    private long countedChanges;
    private long countedExpiredRows;
    private int unrecordedRows;
    private int unsettledBytes;
    private boolean fenced;

    // The partition that it is in.
    @SuppressWarnings("NullAway.Init")
    private LocalPartition partition;

    @SuppressWarnings("NullAway.Init")
    private PartitionData data;

    private boolean isSeenBySnapshot;
    private boolean reportsSteps;

    EntrySetter(RowCreator creator) {
        this.creator = creator;
    }

    void begin(RowList newRows, int from, int to) {
        if (marks.length < to) {
            marks = new byte[Math.max(to, 2 * marks.length)];
        }
        Arrays.fill(marks, from, to, (byte) 0);
        rows = newRows;
        fixedCause = null;
        renews = false;
        changes = countedChanges = 0;
        expiredRows = countedExpiredRows = 0;
        unrecordedRows = 0;
    }

    void enter(LocalPartition target) {
        partition = target;
        data = target.holding().data();
        isSeenBySnapshot = data.generation.isSeen();
        reportsSteps = false;
        for (ChangeHook hook : target.watchers.hooks()) {
            reportsSteps |= batch != null && condition == null && hook.hearsEveryWrite();
        }
        now.forget();
    }

    @Override
    public void prepare(int from, int to, @Nullable IndexProbes found) {
        if (closure == null) {
            creator.createAbsent(rows, from, to, found);
        }
    }

    @Override
    public void preview(long[] current, int from, int to) {
        prefetcher.fetch(data.owner.pool(), current, from, to);
    }

    @Override
    public void preview(long link) {
        touchUses();
        data.reader.touch(link);
    }

    @Override
    public void previewInsert() {
        touchUses();
        data.heap.touchOpenPage();
    }

    @Override
    public long decide(int row, long current) {

        if (closure != null && closure.isKept(row)) {
            return store(row, current, closure.rows(), closure.resultOf(row));
        }
        if (fixedCause == null && partition.locks.fences() > (fenced ? 1 : 0)) {
            throw detour;
        }
        if (!askCaller(row, current)) {
            if (reportsSteps) {
                reporter.saveBefore(partition, current);
                report(row, current, false);
            }
            return current;
        }
        return closure == null ? store(row, current, rows, row) : storeOutcome(closure, row, current);
    }

    @Override
    public boolean decideInserts(int from, int to, long[] links) {
        boolean asksCaller = closure != null || (condition != null && condition != Condition.IF_ABSENT);
        boolean isWatched = isSeenBySnapshot
                || partition.watchers.hooks().length > 0
                || partition.table().misses().isAnyLoading();
        return !asksCaller && !isWatched && partition.locks.fences() == 0 && creator.claimAll(from, to, links);
    }

    @Override
    public void settleInserts(int from, int to) {
        Arrays.fill(marks, from, to, (byte) (partition.isJournaled() ? APPLIED | UNRECORDED : APPLIED));
        unrecordedRows += partition.isJournaled() ? to - from : 0;
        changes += to - from;
    }

    @Override
    public void outOfPages() {
        setFence(closure != null); // The turn is not enough: writers stop taking it when the last hook leaves.
    }

    @Override
    public boolean needsSettling() {
        return unsettledBytes > MAX_UNSETTLED_BYTES;
    }

    @Override
    public void settle(int row, long previous, long decided, boolean inIndex) {
        unsettledBytes = 0;
        if (previous == decided) {
            mark(row, APPLIED);
        } else if (inIndex) {
            mark(row, APPLIED);
            reporter.saveBefore(partition, previous);
            report(row, decided, true);
            if (previous != Link.NONE) {
                data.heap.remove(previous);
            }
        } else {
            if (closure != null && !closure.isKept(row)) {
                closure.keepStored(rows, row, data.reader, decided);
            }
            creator.hold(row, decided);
        }
    }

    /** Returns the link for a key that is to become this row: one created ahead, the current one overwritten, or a new one. */
    long store(int row, long current, RowList source, int sourceRow) {
        if (isSeenBySnapshot
                && fixedCause == Change.Cause.EVICTED
                && !partition.table().evictsForBoundAlone()) {
            data.generation.beforeEviction(current, source, sourceRow);
        } else if (isSeenBySnapshot) {
            data.generation.beforeChange(current, source, sourceRow);
        }
        long ahead = creator.claim(row);
        if (ahead != Link.NONE || source.isRemoval(sourceRow)) {
            return ahead;
        }
        if (current != Link.NONE) {

            reporter.saveBefore(partition, current);
            if (data.heap.update(current, source, sourceRow)
                    || (renews && data.heap.updateDeadline(current, source.deadline(sourceRow)))) {
                report(row, current, true);
                return current;
            }
        }
        long link = creator.createNow(data.heap, row, current, source, sourceRow);
        unsettledBytes += current == Link.NONE ? 0 : source.rowBytes(sourceRow);
        return link;
    }

    /** Notes what a key has, and returns whether that is an expired row. Only an {@code OWNING} partition is the judge of it. */
    boolean look(int row, long current) {
        boolean expired = fixedCause == null
                && data.reader.hasDeadlines()
                && partition.state() == PartitionState.OWNING
                && now.hasPassed(partition.table(), data.reader.deadline(current));
        note(row, current, expired);
        return expired;
    }

    void note(int row, long current, boolean expired) {
        marks[row] = (byte) ((expired ? HAD_EXPIRED : 0) | (current == Link.NONE ? 0 : HAD_ROW));
    }

    /** Adds the changes since the last call to the partition's position and statistics. */
    void count() {
        if (fixedCause == Change.Cause.EXPIRED || fixedCause == Change.Cause.EVICTED) {
            partition.countLapses(changes - countedChanges);
        } else {
            partition.countWrite(changes - countedChanges);
        }
        partition.table().meters().add(Count.EXPIRATIONS, expiredRows - countedExpiredRows);
        countedChanges = changes;
        countedExpiredRows = expiredRows;
    }

    boolean hasUnrecordedRows() {
        return unrecordedRows > 0;
    }

    /** Has the journal record the rows of a range that have changed since the last call. */
    void record(LocalPartition target, int from, int to, long position) {
        RowList source = closure == null ? rows : closure.rows();
        changed.reset(source);
        for (int row = from; row < to; row++) {
            if (is(row, UNRECORDED)) {
                marks[row] = (byte) (marks[row] & ~UNRECORDED);
                changed.add(source, closure == null ? row : closure.resultOf(row));
            }
        }
        unrecordedRows -= changed.size();
        if (changed.size() > 0) {
            target.journal().changed(changed, position);
        }
        changed.clear();
    }

    boolean isApplied(int row) {
        return is(row, APPLIED);
    }

    boolean hadRow(int row) {
        return is(row, HAD_ROW);
    }

    /** Returns the first row of a range for which {@link #isApplied} gives this answer, or the range's end. */
    int firstWhere(boolean applied, int from, int to) {
        int row = from;
        while (row < to && isApplied(row) != applied) {
            row++;
        }
        return row;
    }

    /** Returns whether a key's closure has run, and its result waits for a page. */
    boolean hasResult(int row) {
        return closure != null && closure.isKept(row);
    }

    /** Returns the length of the row that a key is to get. */
    int wantedBytes(int row) {
        return closure != null && closure.isKept(row)
                ? closure.rows().rowBytes(closure.resultOf(row))
                : rows.rowBytes(row);
    }

    void setFence(boolean up) {
        if (fenced != up) {
            fenced = up;
            partition.locks.addFences(up ? 1 : -1);
        }
    }

    int heapBytes() {
        return marks.length;
    }

    /** Runs all of a decision that may throw and changes nothing: the clock, a condition, a closure. Returns whether to write. */
    private boolean askCaller(int row, long current) {
        try {
            boolean writes;
            if (closure != null) {
                writes = runClosure(closure, row, current);
            } else {
                boolean expired = look(row, current);
                writes = condition != null
                        ? condition.admits(row, current, expired)
                        : current != Link.NONE || !rows.isRemoval(row);
            }
            if (fixedCause == null && (condition == null || condition.overtakesLoads())) {
                partition
                        .table()
                        .misses()
                        .overtake(rows, row); // After the closure, which may have changed the loader's source.
            }
            return writes;
        } catch (Throwable e) {
            throw detour.carrying(e);
        }
    }

    private boolean runClosure(ClosureResults results, int row, long current) {
        now.forget(); // The closures before this one may have taken long.
        boolean expired = look(row, current);
        boolean differs = results.run(
                Objects.requireNonNull(batch), row, data.reader, expired ? Link.NONE : current, reportsSteps);
        if ((differs || expired) && partition.isJournaled()) {
            int unreservedBytes = results.outcome().rowBytes(0) - rows.rowBytes(row);
            if (unreservedBytes > 0) {
                partition.table().journal().reserveAtOnce(unreservedBytes, false);
                journalBytes += unreservedBytes;
            }
            results.keepOutcome(row);
        }
        return differs || expired;
    }

    private long storeOutcome(ClosureResults results, int row, long current) {
        try {
            return store(row, current, results.outcome(), 0);
        } catch (OutOfPagesException e) {
            if (!results.isKept(row)) {
                results.keepOutcome(row);
            }
            throw e;
        }
    }

    /** Counts a change, and tells the hooks of it and of the steps that led to it. The reporter has saved the old row. */
    private void report(int row, long link, boolean isChange) {
        Change.Cause cause =
                fixedCause != null ? fixedCause : is(row, HAD_EXPIRED) ? Change.Cause.EXPIRED : Change.Cause.REMOVED;
        if (isChange) {
            changes++;
            expiredRows += cause == Change.Cause.EXPIRED ? 1 : 0;
            if (partition.isJournaled()) {
                mark(row, UNRECORDED);
                unrecordedRows++;
            }
        }
        if (reportsSteps) {
            addSteps(Objects.requireNonNull(batch), row);
        }
        if (isChange || reporter.steps.size() > 0) {
            reporter.report(partition, link, cause, isChange);
        }
    }

    private void addSteps(SortedBatch sorted, int row) {
        if (closure != null) {
            closure.addSteps(row, reporter.steps);
            return;
        }
        for (int repeat = 0; repeat < sorted.order().repeats(row) - 1; repeat++) {
            reporter.steps.add(sorted.unsorted(), sorted.order().position(row, repeat));
        }
    }

    private void touchUses() {
        if (rows.size() == 1) {
            partition.table().touchUses(rows, 0);
        }
    }

    private boolean is(int row, int mark) {
        return (marks[row] & mark) != 0;
    }

    private void mark(int row, int mark) {
        marks[row] = (byte) (marks[row] | mark);
    }
}
