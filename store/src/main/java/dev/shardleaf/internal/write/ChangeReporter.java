package dev.shardleaf.internal.write;

import dev.shardleaf.Change;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.LocalPartition;

/** Tells a partition's hooks of changes, by reading the rows back. It costs nothing while no one watches. One thread at a time. */
public final class ChangeReporter {
    private static final int KEPT_BYTES = 64 << 10;

    /** The rows that the key had between its saved row and its last, if a batch repeats it. The caller fills it before a report. */
    final RowBuffer steps = new RowBuffer();

    private final RowBuffer before = new RowBuffer();
    private final RowBuffer after = new RowBuffer();
    private final RowBuffer stepBefore = new RowBuffer();
    private final RowBuffer stepAfter = new RowBuffer();

    /** Saves the row that is about to be overwritten or freed, if any. It never throws. */
    public void saveBefore(LocalPartition partition, long link) {
        if (partition.watchers.hooks().length > 0) {
            try {
                before.clear();
                partition.holding().data().reader.read(link, before);
            } catch (OutOfMemoryError e) {
                partition.watchers.loseAll(e);
            }
        }
    }

    /** Reports that the saved row has become the one at this link, or is removed, and why it went. It never throws. */
    public void report(LocalPartition partition, long link, Change.Cause cause) {
        report(partition, link, cause, true);
    }

    /** The same. Unless the key has {@code changed} in the end, only the hooks that hear of its {@link #steps} are told. */
    void report(LocalPartition partition, long link, Change.Cause cause, boolean changed) {
        if (partition.watchers.hooks().length == 0) {
            steps.clear(); // The last hook may have left since they were added.
            return;
        }
        try {
            if (!partition.holding().data().reader.read(link, after)) {
                after.addRemoval(before.size() > 0 ? before : steps, 0);
            }
            for (ChangeHook hook : partition.watchers.hooks()) {
                if (steps.size() > 0 && hook.hearsEveryWrite()) {
                    reportSteps(hook, cause);
                } else if (changed) {
                    hook.changed(before, after, cause);
                }
            }
        } catch (Throwable e) {
            partition.watchers.loseAll(e); // The write has happened, so it is the watchers that fail.
        } finally {
            before.clearAndShrink(KEPT_BYTES);
            after.clearAndShrink(KEPT_BYTES);
            steps.clearAndShrink(KEPT_BYTES);
        }
    }

    private void reportSteps(ChangeHook hook, Change.Cause cause) {
        RowList previous = before;
        for (int step = 0; step <= steps.size(); step++) {
            stepAfter.clear();
            stepAfter.add(step < steps.size() ? steps : after, step < steps.size() ? step : 0);
            if (previous.size() > 0 || !stepAfter.isRemoval(0)) {
                hook.changed(previous, stepAfter, step == 0 ? cause : Change.Cause.REMOVED);
            }
            stepBefore.clear();
            if (!stepAfter.isRemoval(0)) {
                stepBefore.add(stepAfter, 0);
            }
            previous = stepBefore;
        }
        stepBefore.clearAndShrink(KEPT_BYTES);
        stepAfter.clearAndShrink(KEPT_BYTES);
    }
}
