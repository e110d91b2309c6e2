package dev.shardleaf.infinispan;

import java.util.Arrays;

/**
 * A row's key in a map on the heap. It is comparable to its own class, which a {@code ByteBuffer} is not, so a {@code HashMap} stays fast
 * on keys that were chosen to collide.
 */
@SuppressWarnings("ArrayRecordComponent") // It is compared by content.
record RowKey(byte[] bytes) implements Comparable<RowKey> {
    @Override
    public int compareTo(RowKey other) {
        return Arrays.compare(bytes, other.bytes);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof RowKey key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
