package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.IndexScratch;
import dev.shardleaf.core.internal.Link;
import java.util.BitSet;

/** Puts and removes keys whatever they hold, or those of them that a filter admits. */
final class Overwrite extends EntryWrite {
    private final BitSet found = new BitSet();
    private boolean toCopy;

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
    void enter(LocalPartition target) {
        toCopy = target.isReceiving();
    }

    @Override
    boolean foundRow(int row) {
        return found.get(row);
    }

    @Override
    public long decide(int row, long current) {
        if (toCopy) {
            found.set(row, current != Link.NONE);
        }
        findsExpired(row, current); // It goes either way, but for another cause.
        return admits(row) ? store(row, current, rows, row) : current;
    }
}
