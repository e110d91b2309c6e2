package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.BitSet;

/** Puts and removes keys whatever they hold, or those of them that a filter admits. */
public final class Overwrite extends EntryWrite {
    private final BitSet found = new BitSet();
    private boolean toCopy;

    public Overwrite(IndexScratch indexes) {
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
    public boolean foundRow(int row) {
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
