package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.Index;
import dev.shardleaf.core.internal.IndexAccess;
import dev.shardleaf.core.internal.IndexCursor;
import dev.shardleaf.core.internal.RowBuffer;

/** Reads an index's keys in its order, a page at a time. The index may change between two calls. */
final class KeyReader implements IndexAccess.StepFetcher {
    private final Index index;
    private final IndexAccess access;
    private final IndexCursor cursor;
    private final RowBuffer keys = new RowBuffer();

    KeyReader(Index index) {
        this.index = index;
        this.access = index.newAccess();
        this.cursor = index.cursor();
    }

    /** Reads the next keys, and returns false if there are none. */
    boolean next() {
        keys.clear();
        while (keys.size() == 0 && !cursor.isEmpty()) {
            access.step(index, cursor, Integer.MAX_VALUE, this);
        }
        return keys.size() > 0;
    }

    /** The keys that were last read, as removals. */
    RowBuffer keys() {
        return keys;
    }

    @Override
    public int fetch(long[] links, int count) {
        for (int i = 0; i < count; i++) {
            access.copyKey(i, keys);
        }
        return count;
    }

    @Override
    public void discard() {
        keys.clear();
    }
}
