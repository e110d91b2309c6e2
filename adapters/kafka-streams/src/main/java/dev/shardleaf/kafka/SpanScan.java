package dev.shardleaf.kafka;

import dev.shardleaf.Cursor;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/** Reads a span in the order of its whole keys. Like a cursor, it may or may not see later writes, and needs no closing. */
final class SpanScan {
    private final Cursor<byte[], byte[]> cursor;
    private final LongKeys longKeys;
    private final Span span;
    private final Queue<KeyValue<Bytes, byte[]>> ofOneStem;
    /** The row that ended a stem, by not having it. */
    private @Nullable KeyValue<Bytes, byte[]> afterStem;

    private boolean ended;

    SpanScan(Cursor<byte[], byte[]> cursor, LongKeys longKeys, Span span) {
        this.cursor = cursor;
        this.longKeys = longKeys;
        this.span = span;
        this.ofOneStem = new PriorityQueue<>(1, (a, b) -> span.compare(a.key.get(), b.key.get()));
    }

    /** Returns the next row, or null from the end on. */
    @Nullable
    KeyValue<Bytes, byte[]> next() {
        if (!ofOneStem.isEmpty()) {
            return ofOneStem.remove();
        }
        KeyValue<Bytes, byte[]> first = afterStem != null ? afterStem : read();
        afterStem = null;
        if (first == null || !longKeys.isLong(first.key.get())) {
            return first;
        }
        KeyValue<Bytes, byte[]> row = first;
        while (row != null && longKeys.haveOneStem(first.key.get(), row.key.get())) {
            ofOneStem.add(row);
            row = read();
        }
        afterStem = row;
        return ofOneStem.remove();
    }

    private @Nullable KeyValue<Bytes, byte[]> read() {
        while (!ended && cursor.next()) {
            byte[] rowKey = cursor.key();
            byte[] rowValue = cursor.value();
            byte[] key = longKeys.key(rowKey, rowValue);
            if (span.contains(key)) {
                return KeyValue.pair(Bytes.wrap(key), longKeys.value(rowKey, rowValue));
            }
        }
        ended = true;
        return null;
    }
}
