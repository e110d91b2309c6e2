package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.internal.partition.LocalPartition;

/** Remembers which rows of a batch changed their keys, for the journal. Reusable, for one thread at a time. */
final class ChangedRows {
    private final RowSelection selection = new RowSelection();
    private boolean[] changed = {};

    void makeRoom(int rows) {
        if (changed.length < rows) {
            changed = new boolean[Math.max(rows, 2 * changed.length)];
        }
    }

    void mark(int row) {
        changed[row] = true;
    }

    /** Records what a write changed within a range as one change, and forgets it. It never throws. */
    void record(EntryWrite write, LocalPartition partition, int from, int to, long position) {
        try {
            selection.reset(write.newRows());
            for (int row = from; row < Math.min(to, changed.length); row++) {
                if (changed[row]) {
                    changed[row] = false;
                    selection.add(write.newRows(), write.newRow(row));
                }
            }
            if (selection.size() > 0) {
                partition.journal().changed(selection, position);
            }
        } catch (OutOfMemoryError e) {
            changed = new boolean[0];
            partition.journal().missed(e);
        } finally {
            selection.clear();
        }
    }
}
