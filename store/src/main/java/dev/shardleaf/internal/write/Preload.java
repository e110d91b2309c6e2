package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;

/** Loads keys that are expected to be absent. All rows are created first; one whose key is not admitted is rolled back. */
public final class Preload extends EntryWrite {
    public Preload(IndexScratch indexes) {
        super(indexes);
    }

    @Override
    boolean createsAhead(int row, boolean looksAbsent) {
        return true;
    }

    @Override
    boolean canCreateLater() {
        return false;
    }

    @Override
    public long decide(int row, long current) {
        boolean absent = current == Link.NONE || findsExpired(row, current);
        return absent && admits(row) ? store(row, current, rows, row) : current;
    }
}
