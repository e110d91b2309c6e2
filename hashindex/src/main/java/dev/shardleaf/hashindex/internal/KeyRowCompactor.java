package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.Evacuator;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Does compaction's work in a {@link KeyRowIndex}. When a user's row moves, its key row changes and its entry stays. */
final class KeyRowCompactor implements IndexCompactor {
    private final KeyRowIndex index;
    private final IndexCompactor entries;
    private final HashAccess access = new HashAccess();
    private final RowBuffer keyRow = new RowBuffer();
    private final LongUnaryOperator relinkKeyRow = this::relinkKeyRow;
    private @Nullable LongUnaryOperator moveRow;
    private long rowLink;

    KeyRowCompactor(KeyRowIndex index) {
        this.index = index;
        this.entries = index.table.newCompactor();
    }

    @Override
    public boolean tryRelink(byte[] key, int offset, int length, long link, LongUnaryOperator move) {
        if (!shapeLock().tryLock()) {
            return false;
        }
        try {
            long entry = access.find(index.table, key, offset, length, null);
            moveRow = move;
            rowLink = link;
            return entry != Link.NONE
                    && index.read(entry, keyRow) == link
                    && entries.tryRelink(key, offset, length, entry, relinkKeyRow);
        } finally {
            shapeLock().unlock();
        }
    }

    @Override
    public ReentrantLock shapeLock() {
        return entries.shapeLock();
    }

    /** Moves the key rows together too. */
    @Override
    public int pack() {
        int pagesInUse = index.table.owner.pagesInUse();
        return new Evacuator().emptyWorstPages(index.keyRows, entries, pagesInUse) + entries.pack();
    }

    @Override
    public void drain() {
        throw new UnsupportedOperationException("Only a store's memory shrinks, and a store has no key rows.");
    }

    /** Runs with the entry's page latched, so no reader sees the row gone and the link unchanged. */
    private long relinkKeyRow(long entry) {
        index.relink(entry, keyRow, Objects.requireNonNull(moveRow).applyAsLong(rowLink));
        return entry;
    }
}
