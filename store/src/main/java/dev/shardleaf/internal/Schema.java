package dev.shardleaf.internal;

import dev.shardleaf.BufferTooSmallException;
import dev.shardleaf.Codec;
import dev.shardleaf.Range;
import dev.shardleaf.Timed;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.encoding.Bounds;
import dev.shardleaf.internal.encoding.Deadlines;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.RawTable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/** A table with the codecs that one opener uses for it: turns objects into its rows, and back. */
record Schema<K, V>(RawTable table, Codec<K> keyCodec, Codec<V> valueCodec) {
    /** Appends a put with the table's time to live. */
    void addPut(RowEncoder encoder, K key, V value) {
        addPut(encoder, key, value, table.defaultDeadline());
    }

    void addPut(RowEncoder encoder, K key, V value, long deadline) {
        encoder.addPut(table.pageBytes(), keyCodec, key, valueCodec, value, deadline);
    }

    long deadlineAfter(Duration timeToLive) {
        return table.expiry().deadlineIn(Deadlines.millisOf(timeToLive));
    }

    long deadlineAt(Instant instant) {
        return table.expiry().deadlineAt(instant);
    }

    /** Appends a removal, which also serves as a bare key. */
    void addKey(RowEncoder encoder, K key) {
        encoder.addRemoval(table.pageBytes(), keyCodec, key);
    }

    K key(RowList rows, int row) {
        return keyCodec.decode(rows.array(), rows.keyOffset(row), rows.keyLength(row));
    }

    long longKey(RowList rows, int row) {
        if (keyCodec != BuiltInCodec.LONG) {
            throw new UnsupportedOperationException(
                    "Table '%s' was not opened with Codecs.LONG for its keys. Use key() or keyBytes()."
                            .formatted(table.name()));
        }
        return BuiltInCodec.decodeLong(rows.array(), rows.keyOffset(row), rows.keyLength(row));
    }

    V value(RowList rows, int row) {
        return valueCodec.decode(rows.array(), rows.valueOffset(row), rows.valueLength(row));
    }

    Timed<V> timed(RowList rows, int row) {
        return new Timed<>(value(rows, row), Deadlines.toInstant(rows.deadline(row)));
    }

    /** Puts a row's encoded value into a user's buffer, and returns its length. */
    static int copyValue(RowList rows, int row, ByteBuffer target) {
        int length = rows.valueLength(row);
        if (length > target.remaining()) {
            throw new BufferTooSmallException(length, target.remaining());
        }
        target.put(rows.array(), rows.valueOffset(row), length);
        return length;
    }

    /** Refuses any range but the whole table, ascending, if the table keeps no order. */
    KeyRange encode(Range<K> range) {
        Bounds<K> bounds = (Bounds<K>) Objects.requireNonNull(range, "range");
        if (!bounds.isAll()) {
            table.checkOrdered();
        }
        return bounds.encode(keyCodec);
    }

    /** Returns the keys of a scan from one key up to another, which must not be less. */
    Range<K> between(K from, K to) {
        if (encode(Range.<K>all().from(from).through(to)).isEmpty()) {
            throw new IllegalArgumentException(
                    "The scan's first key is greater than its end. Swap them; Range.descending() scans backwards.");
        }
        return Range.between(from, to);
    }
}
