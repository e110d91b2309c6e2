package dev.shardleaf.hashindex;

import dev.shardleaf.core.internal.standalone.StandaloneCursor;

/**
 * Walks a hash index in no useful order, for one thread at a time. It returns each key that stays in the index exactly
 * once, however the index grows or shrinks, and may or may not return keys that come or go meanwhile. It holds nothing
 * between calls, so it needs no closing.
 */
public final class HashCursor {
    private final StandaloneCursor walk;

    HashCursor(StandaloneCursor walk) {
        this.walk = walk;
    }

    /** Moves to the next entry, or returns false if there is none. */
    public boolean next() {
        return walk.next();
    }

    /** Returns a copy of the current key. */
    public byte[] key() {
        return walk.key();
    }

    /**
     * Returns the link that the current key had when its page was read.
     *
     * <p>A concurrent writer may already have freed that link and given it to another row. If there are such writers,
     * read rows by their keys, with the free list's {@code findDataRows}.
     */
    public long link() {
        return walk.link();
    }
}
