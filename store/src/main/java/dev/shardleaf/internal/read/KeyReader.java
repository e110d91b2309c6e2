package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.util.function.Consumer;

/** Reads an index's keys in its order, a page at a time. */
public final class KeyReader implements IndexAccess.StepFetcher {
    private final IndexAccess access;
    private final RowBuffer keys = new RowBuffer();

    private KeyReader(IndexAccess access) {
        this.access = access;
    }

    /** Hands over the keys as removals. The action may change the index. */
    public static void forEachSlice(Index index, Consumer<RowList> action) {
        KeyReader reader = new KeyReader(index.newAccess());
        for (IndexCursor cursor = index.cursor(); !cursor.isEmpty(); reader.keys.clear()) {
            reader.access.step(index, cursor, Integer.MAX_VALUE, reader);
            if (reader.keys.size() > 0) {
                action.accept(reader.keys);
            }
        }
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
