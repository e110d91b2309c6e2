package dev.shardleaf.core.internal.row;

/** A 64-bit hash of keys. It is always a {@link KeyedHash}, except in tests that need keys to collide. */
@FunctionalInterface
public interface KeyHasher {
    long of(byte[] bytes, int offset, int length);

    default long ofKey(RowList rows, int row) {
        return of(rows.array(), rows.keyOffset(row), rows.keyLength(row));
    }
}
