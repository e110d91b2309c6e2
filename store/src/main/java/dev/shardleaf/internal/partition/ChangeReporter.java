package dev.shardleaf.internal.partition;

import dev.shardleaf.Change;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.changes.ChangeHook;

/** Tells a partition's hooks of changes, by reading the rows back. It costs nothing while no one watches. */
public final class ChangeReporter {
    private static final int KEPT_BYTES = 64 << 10;

    private final RowBuffer before = new RowBuffer();
    private final RowBuffer after = new RowBuffer();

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
        if (partition.watchers.hooks().length == 0) {
            return;
        }
        try {
            if (!partition.holding().data().reader.read(link, after)) {
                after.addRemoval(before, 0);
            }
            for (ChangeHook hook : partition.watchers.hooks()) {
                hook.changed(before, after, cause);
            }
        } catch (Throwable e) {
            partition.watchers.loseAll(e); // The write has happened, so it is the watchers that fail.
        } finally {
            before.clearAndShrink(KEPT_BYTES);
            after.clearAndShrink(KEPT_BYTES);
        }
    }
}
