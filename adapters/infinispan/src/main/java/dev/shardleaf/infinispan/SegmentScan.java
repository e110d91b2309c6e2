package dev.shardleaf.infinispan;

import dev.shardleaf.Cursor;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Table;
import java.util.Arrays;
import java.util.PrimitiveIterator;
import org.infinispan.commons.util.IntSet;
import org.jspecify.annotations.Nullable;

/** Walks the rows of some segments, one segment after another, for one thread at a time. */
final class SegmentScan implements AutoCloseable {
    private final Table<byte[], byte[]> table;
    private final PrimitiveIterator.OfInt segments;
    private @Nullable Cursor<byte[], byte[]> cursor;

    SegmentScan(Table<byte[], byte[]> table, IntSet segments) {
        this.table = table;
        this.segments = Arrays.stream(segments.toIntArray()).iterator();
    }

    /** Returns a cursor that stands on the next row, or null at the end. */
    @Nullable
    Cursor<byte[], byte[]> next() {
        while (cursor != null || segments.hasNext()) {
            try {
                if (cursor == null) {
                    cursor = table.partition(segments.nextInt()).scan();
                }
                if (cursor.next()) {
                    return cursor;
                }
            } catch (PartitionStateException segmentRemoved) {
                // Infinispan knows which segments it has lost, and asks their new owners.
            }
            close();
        }
        return null;
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }
}
