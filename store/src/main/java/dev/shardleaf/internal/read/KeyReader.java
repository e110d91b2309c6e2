package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.IndexReader;
import dev.shardleaf.freelist.internal.IndexReader.Wanted;
import java.util.function.Consumer;

/** Reads an index's keys in its order, a slice at a time. */
public final class KeyReader {
    private static final int SLICE_BYTES = 4 << 10;

    private KeyReader() {}

    /** Hands over the keys as removals. The action may change the index. */
    public static void forEachSlice(Index index, Consumer<RowList> action) {
        IndexReader reader = new IndexReader();
        RowBuffer keys = new RowBuffer();
        for (IndexCursor cursor = index.cursor(); !cursor.isEmpty(); keys.clear()) {
            reader.scan(index, null, cursor, Wanted.KEYS, keys, Integer.MAX_VALUE, SLICE_BYTES);
            if (keys.size() > 0) {
                action.accept(keys);
            }
        }
    }
}
