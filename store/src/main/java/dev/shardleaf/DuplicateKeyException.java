package dev.shardleaf;

import java.util.OptionalLong;

/** A {@link BulkLoad} has a key twice, or one that its table already has. Nothing was loaded. */
public final class DuplicateKeyException extends ShardleafException {
    private static final long serialVersionUID = 1;

    private final byte[] key;
    private final long ordinal;
    private final long earlierOrdinal;

    /** Creates the exception. A negative {@code earlierOrdinal} stands for the table's own row. */
    public DuplicateKeyException(String table, byte[] key, long ordinal, long earlierOrdinal) {
        super(
                "Row %d of the bulk load repeats the key of %s, so nothing was loaded into table '%s'. Leave one out, or choose OnDuplicate.FIRST or LAST."
                        .formatted(ordinal, earlierOrdinal < 0 ? "a stored row" : "row " + earlierOrdinal, table));
        this.key = key.clone();
        this.ordinal = ordinal;
        this.earlierOrdinal = earlierOrdinal;
    }

    /** Returns a copy of the key's bytes, for {@link Codec#fromBytes}. */
    public byte[] encodedKey() {
        return key.clone();
    }

    /** Returns the ordinal of the row that repeats the key. */
    public long ordinal() {
        return ordinal;
    }

    /** Returns the ordinal of the key's first row, or nothing if that row is the table's own. */
    public OptionalLong earlierOrdinal() {
        return earlierOrdinal < 0 ? OptionalLong.empty() : OptionalLong.of(earlierOrdinal);
    }
}
