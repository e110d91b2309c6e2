package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowList;

/** A place in a hashed {@link KeyOrder}: the least rank that is left and, of the keys with just that rank, the least key. */
final class RankCursor implements IndexCursor {
    private static final byte[] ANY_KEY = {};

    private final KeyOrder order;
    private long rank;
    private byte[] key = ANY_KEY;

    RankCursor(KeyOrder order) {
        this.order = order;
    }

    @Override
    public boolean isEmpty() {
        return rank == Tag.END_RANK;
    }

    @Override
    public void exhaust() {
        moveTo(Tag.END_RANK);
    }

    @Override
    public boolean hasPassed(RowList rows, int row) {
        long rankOfRow = order.rank(rows, row);
        return rankOfRow < rank || (rankOfRow == rank && rows.compareKey(row, key, 0, key.length) < 0);
    }

    @Override
    public void backTo(RowList rows, int row) {
        key = rows.key(row);
        rank = order.rank(rows, row);
    }

    long rank() {
        return rank;
    }

    /** Returns whether some keys of this rank may be behind the cursor, and others ahead. */
    boolean divides(long someRank) {
        return someRank == rank && key.length > 0;
    }

    void moveTo(long newRank) {
        rank = newRank;
        key = ANY_KEY;
    }
}
