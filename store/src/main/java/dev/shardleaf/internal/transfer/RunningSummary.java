package dev.shardleaf.internal.transfer;

import dev.shardleaf.Change;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.List;

/**
 * A {@link Digest} or a {@link Sketch} of a partition that is being written. It is made a slice at a time, and each change behind the
 * slices corrects it, so no writer waits for more than one slice. It watches the partition until {@link #stop}.
 */
public final class RunningSummary<S extends RowSummary> {
    /** About a tenth of a millisecond of work. */
    public static final int SLICE_BYTES = 128 << 10;

    /** So many slices are summed before their outcome is sent. A message for each small partition would cost as much as its rows. */
    public static final int SLICES_PER_MESSAGE = 16;

    private final LocalPartition partition;
    private final S summary;
    private final CopyCursor cursor;
    private final Hook hook = new Hook();
    private volatile boolean lost;

    RunningSummary(LocalPartition partition, S summary, CopyCursor.Scratch scratch) {
        this.partition = partition;
        this.summary = summary;
        this.cursor = new CopyCursor(partition, scratch);
        partition.watch(hook);
    }

    /** Takes in one more slice, and returns whether the summary is now whole. */
    public boolean advance() {
        if (!cursor.isAtEnd()) {
            partition.locks.inTurn(() -> summary.add(cursor.next(SLICE_BYTES, true)));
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

    private final class Hook implements ChangeHook {
        @Override
        public void changed(RowList before, RowList after, Change.Cause cause) {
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
            summary.clear();
        }

        @Override
        public void lost(Throwable cause) {
            lost = true;
        }
    }
}
