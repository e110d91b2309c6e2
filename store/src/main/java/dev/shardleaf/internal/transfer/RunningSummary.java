package dev.shardleaf.internal.transfer;

import dev.shardleaf.Change;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowSweep;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Digest} or a {@link Sketch} of a partition that is being written. It is made a slice at a time, so no writer waits for more than one.
 * It watches the partition until {@link #stop}.
 *
 * <p>Each change behind the slices corrects it. The slices go by page at first, which halves the work, but cannot tell which keys are behind
 * them. So if a row changes before they have ended, they start again by key.
 */
public final class RunningSummary<S extends RowSummary> {
    /** About a tenth of a millisecond of work. */
    public static final int SLICE_BYTES = 128 << 10;

    /** So many slices are summed before their outcome is sent. A message for each small partition would cost as much as its rows. */
    public static final int SLICES_PER_MESSAGE = 16;

    private final LocalPartition partition;
    private final S summary;
    private final CopyCursor cursor;
    private final CopyCursor.Scratch scratch;
    private final Hook hook = new Hook();
    private volatile boolean lost;

    // Guarded by the partition's turn.
    private boolean goesByKey;
    private @Nullable RowSweep sweep;

    RunningSummary(LocalPartition partition, S summary, CopyCursor.Scratch scratch) {
        this.partition = partition;
        this.summary = summary;
        this.cursor = new CopyCursor(partition, scratch);
        this.scratch = scratch;
        partition.watch(hook);
    }

    /** Takes in one more slice, and returns whether the summary is now whole. */
    public boolean advance() {
        if (!cursor.isAtEnd()) {
            partition.locks.inTurn(this::addSlice);
        }
        return cursor.isAtEnd();
    }

    /** Advances the first of these that is not whole, and returns whether all are now. */
    public static boolean advance(List<? extends RunningSummary<?>> summaries) {
        for (RunningSummary<?> each : summaries) {
            if (!each.advance()) {
                return false;
            }
        }
        return true;
    }

    /** Returns the summary, which is still while writers are kept out. */
    public S get() {
        return summary;
    }

    /** Returns false if it has missed a change, or the rows were replaced. */
    public boolean isTrue() {
        return !lost;
    }

    public void stop() {
        partition.unwatch(hook);
    }

    private void addSlice() {
        if (sweep != null && (lost || !sweep.canGoOnIn(partition.holding().data().heap))) {
            giveUpSweep();
        }
        if (goesByKey) {
            summary.add(cursor.next(SLICE_BYTES, true));
            return;
        }
        partition.table().checkOpen();
        sweep = sweep != null ? sweep : new RowSweep(partition.holding().data().heap);
        RowBuffer rows = scratch.emptyRows();
        sweep.copyNext(rows, SLICE_BYTES);
        summary.add(rows);
        if (sweep.isAtEnd()) {
            sweep = null;
            cursor.skipToEnd();
        }
    }

    private void giveUpSweep() {
        if (sweep != null) {
            sweep = null;
            goesByKey = true;
            summary.clear();
        }
    }

    private final class Hook implements ChangeHook {
        @Override
        public void changed(RowList before, RowList after, Change.Cause cause) {
            giveUpSweep();
            if (cursor.hasPassed(after, 0)) {
                if (before.size() > 0 && !before.isRemoval(0)) {
                    summary.remove(before);
                }
                if (!after.isRemoval(0)) {
                    summary.add(after);
                }
            }
        }

        @Override
        public void cleared() {
            giveUpSweep();
            summary.clear();
        }

        @Override
        public void lost(Throwable cause) {
            lost = true;
        }
    }
}
