package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.IndexScratch;

/** Puts and removes keys whatever they hold, or those of them that a filter admits. */
final class Overwrite extends EntryWrite {
    Overwrite(IndexScratch indexes) {
        super(indexes);
    }

    @Override
    boolean createsAhead(int row, boolean looksAbsent) {
        return looksAbsent;
    }

    @Override
    boolean canBeRetried() {
        return true;
    }

    @Override
    public long decide(int row, long current) {
        findsExpired(row, current); // It goes either way, but for another cause.
        return admits(row) ? store(row, current, rows, row) : current;
    }
}
