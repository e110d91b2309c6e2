package dev.shardleaf.jcache;

import dev.shardleaf.Batch;
import dev.shardleaf.Cursor;
import dev.shardleaf.Table;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Adapts the rows that a directory has kept to the current classes and settings. A key is moved if its hash code has
 * changed, as an enum's does. An entry is removed if its classes cannot be read, and expires sooner if the expiry time
 * has been shortened.
 */
final class Reopening {
    private static final int BATCH_ROWS = 256;

    private final Table<byte[], byte[]> table;
    private final EntryLayout layout;
    private @Nullable RuntimeException lastFailure;
    private long dropped;

    Reopening(Table<byte[], byte[]> table, EntryLayout layout) {
        this.table = table;
        this.layout = layout;
    }

    void run(Instant latest) {
        Batch<byte[], byte[]> batch = table.newBatch();
        try (Cursor<byte[], byte[]> cursor = table.scan()) {
            while (cursor.next()) {
                byte[] oldKey = cursor.key();
                byte[] row = cursor.value();
                byte[] newKey = rowKeyNow(oldKey, row);
                boolean moves = !Arrays.equals(newKey, oldKey);
                boolean isTooLate = cursor.deadline().isAfter(latest);
                if (moves) {
                    table.remove(oldKey); // First, so that a crash cannot leave the key twice.
                }
                if (newKey != null && (moves || isTooLate)) {
                    batch.put(newKey, row, isTooLate ? latest : cursor.deadline());
                }
                if (batch.size() == BATCH_ROWS) {
                    table.write(batch);
                    batch.clear();
                }
            }
        }
        table.write(batch);
        if (dropped > 0) {
            CacheLog.warn(
                    "Cache '%s' has dropped %d entries that it can no longer read.".formatted(table.name(), dropped),
                    lastFailure);
        }
    }

    /** Returns null if the entry cannot be read. */
    private byte @Nullable [] rowKeyNow(byte[] rowKey, byte[] row) {
        try {
            layout.value(rowKey, row);
            return EntryLayout.hasSerializedKey(rowKey)
                    ? EntryLayout.withHash(rowKey, layout.hash(layout.key(rowKey, row)))
                    : rowKey;
        } catch (RuntimeException e) {
            lastFailure = e;
            dropped++;
            return null;
        }
    }
}
