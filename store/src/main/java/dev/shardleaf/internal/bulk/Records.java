package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;

/**
 * The record that a {@link TreeLoad} keeps for each loaded row. It is itself encoded as a row, with the same key.
 *
 * <pre>
 * | header | key | link: 6 | tag: 6 |
 * </pre>
 *
 * The tag is the row's ordinal until duplicates are resolved, and then the link of the row that it replaces, if any.
 */
final class Records {
    private static final int VALUE_BYTES = 12;
    private static final int TAG_BITS = 48;
    private static final long TAG_MASK = (1L << TAG_BITS) - 1;

    private Records() {}

    static void add(RowBuffer records, RowList rows, int row, long link, long tag) {
        int keyLength = rows.keyLength(row);
        int at = records.reserveContent(keyLength + VALUE_BYTES);
        System.arraycopy(rows.array(), rows.keyOffset(row), records.array(), at, keyLength);
        write(records.array(), at + keyLength, link, tag);
        records.commitContent(keyLength, VALUE_BYTES, false);
    }

    static void set(RowList records, int record, long link, long tag) {
        write(records.array(), records.valueOffset(record), link, tag);
    }

    static long link(RowList records, int record) {
        return Bytes.getLongBigEndian(records.array(), records.valueOffset(record)) >>> (Long.SIZE - TAG_BITS);
    }

    static long tag(RowList records, int record) {
        return Bytes.getLongBigEndian(records.array(), records.valueOffset(record) + VALUE_BYTES - Long.BYTES)
                & TAG_MASK;
    }

    /** Writes the 12 bytes as two longs that overlap. */
    private static void write(byte[] bytes, int valueOffset, long link, long tag) {
        Bytes.putLongBigEndian(bytes, valueOffset, link << (Long.SIZE - TAG_BITS));
        Bytes.putLongBigEndian(bytes, valueOffset + VALUE_BYTES - Long.BYTES, link << TAG_BITS | tag);
    }
}
