package dev.shardleaf.internal.raw;

import dev.shardleaf.Partitioner;
import dev.shardleaf.core.internal.Hashing;
import org.jspecify.annotations.Nullable;

/** The partitioners that every node has, and so can find by name. */
public final class BuiltInPartitioner implements Partitioner {
    public static final BuiltInPartitioner WHOLE_KEY = new BuiltInPartitioner();

    private BuiltInPartitioner() {}

    public static @Nullable Partitioner named(String name) {
        return name.equals(WHOLE_KEY.name()) ? WHOLE_KEY : null;
    }

    @Override
    public String name() {
        return "hash";
    }

    /** Scales the hash's high half, which leaves the low half for an index to use. */
    @Override
    public int partitionOf(byte[] key, int offset, int length, int partitions) {
        return (int) (((Hashing.hash(key, offset, length, 0) >>> Integer.SIZE) * partitions) >>> Integer.SIZE);
    }
}
