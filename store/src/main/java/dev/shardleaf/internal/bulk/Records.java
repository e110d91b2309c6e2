package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.Bytes;
import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowFormat;
import dev.shardleaf.core.internal.RowList;

/**
 * What stands for a row while it is sorted. A record is itself a row, whose keys in byte order are in the index's order.
 *
 * <pre>
 * tree:  | header | key               | link: 6 | tag: 6 |
 * hash:  | header | rank: 4 | more: 1 | link: 6 | tag: 6 |
 * </pre>
 *
 * Rank and more are the 40 bits of the hash that the index keeps, so two keys may share them. The tag is the row's
 * ordinal until its key is settled, and from then on the link of the row that it replaces, if any.
 */
final class Records {
    private static final int HASH_KEY_BYTES = 5;
    private static final int VALUE_BYTES = 12;
    private static final int TAG_BITS = 48;
    private static final long TAG_MASK = (1L << TAG_BITS) - 1;

    static final int HASH_KEY_OFFSET = RowFormat.SHORT_HEADER_BYTES;
    static final int HASH_VALUE_OFFSET = HASH_KEY_OFFSET + HASH_KEY_BYTES;
    static final int HASH_RECORD_BYTES = HASH_VALUE_OFFSET + VALUE_BYTES;

    private Records() {}

    static void add(RowBuffer records, KeyOrder order, RowList rows, int row, long link, long ordinal) {
        int keyLength = order == KeyOrder.HASH ? HASH_KEY_BYTES : rows.keyLength(row);
        int at = records.reserveContent(keyLength + VALUE_BYTES);
        if (order == KeyOrder.HASH) {
            long hash = KeyOrder.hashOf(rows, row);
            Bytes.putLongBigEndian(records.array(), at, KeyOrder.rankOf(hash) << 32 | (hash >>> 32 & 0xFF) << 24);
        } else {
            System.arraycopy(rows.array(), rows.keyOffset(row), records.array(), at, keyLength);
        }
        write(records.array(), at + keyLength, link, ordinal);
        records.commitContent(keyLength, VALUE_BYTES, false);
    }

    static void set(RowList records, int record, long link, long tag) {
        write(records.array(), records.valueOffset(record), link, tag);
    }

    /** Returns the low 40 bits of the hash, given the first eight bytes of a hash table's record's key. */
    static long hashIn(long word) {
        return (word >>> 24 & 0xFF) << 32 | KeyOrder.rankOf(word >>> 32); // Reversing twice gives the bits back.
    }

    /** Returns the link, given the first eight bytes of a record's value. */
    static long linkIn(long word) {
        return word >>> (Long.SIZE - TAG_BITS);
    }

    static long hash(RowList records, int record) {
        return hashIn(Bytes.getLongBigEndian(records.array(), records.keyOffset(record)));
    }

    static long link(RowList records, int record) {
        return linkIn(Bytes.getLongBigEndian(records.array(), records.valueOffset(record)));
    }

    static long tag(RowList records, int record) {
        return Bytes.getLongBigEndian(records.array(), records.valueOffset(record) + VALUE_BYTES - Long.BYTES)
                & TAG_MASK;
    }

    /** Two words that overlap. */
    private static void write(byte[] bytes, int valueOffset, long link, long tag) {
        Bytes.putLongBigEndian(bytes, valueOffset, link << (Long.SIZE - TAG_BITS));
        Bytes.putLongBigEndian(bytes, valueOffset + VALUE_BYTES - Long.BYTES, link << TAG_BITS | tag);
    }
}
