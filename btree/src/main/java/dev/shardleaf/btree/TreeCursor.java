package dev.shardleaf.btree;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.standalone.StandaloneCursor;
import dev.shardleaf.core.internal.standalone.StandaloneIndex;

/**
 * Walks a range of a tree, for one thread at a time. It returns each key that stays in the tree exactly once, in order,
 * and may or may not return keys that come or go meanwhile. It holds nothing between calls, so it needs no closing.
 */
public final class TreeCursor {
    private final StandaloneCursor cursor;

    TreeCursor(StandaloneIndex tree, KeyRange range) {
        this.cursor = new StandaloneCursor(tree, range);
    }

    /** Moves to the next entry, or returns false if there is none. */
    public boolean next() {
        return cursor.next();
    }

    /** Returns a copy of the current key. */
    public byte[] key() {
        return cursor.key();
    }

    /**
     * Returns the link that the current key had when its leaf was read.
     *
     * <p>A concurrent writer may already have freed that link and given it to another row. If there are such writers,
     * read rows by their keys, with the free list's {@code findDataRows}.
     */
    public long link() {
        return cursor.link();
    }
}
