package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.EntryUpdater;
import dev.shardleaf.core.internal.Index;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import java.util.List;

/** Enters records into a tree as sorted batches: a leaf at a time, and past its end in full leaves from the bottom up. */
final class TreeMerge implements IndexMerge {
    private final Index tree;
    private final Run added;
    private final Run replacing;
    private boolean begun;

    TreeMerge(Index tree, Run added, Run replacing) {
        this.tree = tree;
        this.added = added;
        this.replacing = replacing;
    }

    @Override
    public boolean isEmpty() {
        return tree.size() == 0;
    }

    @Override
    public boolean haveSameKey(long link, long otherLink) {
        return true;
    }

    @Override
    public long find(RowList records, int record, Scratch scratch) {
        return scratch.indexes
                .of(tree)
                .find(tree, records.array(), records.keyOffset(record), records.keyLength(record), null);
    }

    @Override
    public void apply(Scratch scratch) {
        begun = true;
        relink(scratch, true);
    }

    @Override
    public void undo(Scratch scratch) {
        if (begun) {
            relink(scratch, false);
        }
    }

    private void relink(Scratch scratch, boolean toLoadedRows) {
        RowBuffer records = scratch.slice;
        EntryUpdater updater = new EntryUpdater() {
            @Override
            public long decide(int record, long current) {
                return toLoadedRows ? Records.link(records, record) : Records.tag(records, record);
            }

            @Override
            public void settle(int record, long previous, long decided, boolean applied) {
                // Rows are freed only when every partition has its entries, or has had them taken back.
            }
        };
        for (Run run : List.of(added, replacing)) {
            run.forEachSlice(
                    records, slice -> scratch.indexes.of(tree).update(tree, slice, 0, slice.size(), updater, false));
        }
    }
}
