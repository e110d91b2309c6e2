package dev.shardleaf.cli.data;

import dev.shardleaf.core.internal.row.RowFormat;

/** A key and a value, as a table holds them. Neither array is copied or changed. */
@SuppressWarnings("ArrayRecordComponent") // Rows are passed along, never compared.
public record KeyValue(byte[] key, byte[] value) {
    public static final int MAX_VALUE_BYTES = RowFormat.MAX_VALUE_BYTES;
}
