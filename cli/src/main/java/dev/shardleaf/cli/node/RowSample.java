package dev.shardleaf.cli.node;

import dev.shardleaf.cli.data.KeyValue;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps evenly spaced rows from a stream of any length, in a few megabytes of heap. Whenever it fills, it drops every
 * other row and takes only half as many from then on. A large value is kept as an empty one.
 */
final class RowSample {
    static final int MAX_BYTES = 8 << 20;

    private static final int MAX_VALUE_BYTES = 1 << 16;
    private static final int OBJECT_BYTES_PER_ROW = 64;

    private List<KeyValue> rows = new ArrayList<>();
    private long bytes;
    private long offered;
    private long stride = 1;

    void offer(KeyValue row) {
        if (offered++ % stride == 0) {
            keep(row.value().length > MAX_VALUE_BYTES ? new KeyValue(row.key(), new byte[0]) : row);
            while (bytes > MAX_BYTES) {
                thin();
            }
        }
    }

    List<KeyValue> rows() {
        return rows;
    }

    private void keep(KeyValue row) {
        rows.add(row);
        bytes += OBJECT_BYTES_PER_ROW + row.key().length + row.value().length;
    }

    private void thin() {
        List<KeyValue> all = rows;
        rows = new ArrayList<>();
        bytes = 0;
        stride *= 2;
        for (int i = 0; i < all.size(); i += 2) {
            keep(all.get(i));
        }
    }
}
