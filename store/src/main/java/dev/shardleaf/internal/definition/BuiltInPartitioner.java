package dev.shardleaf.internal.definition;

import dev.shardleaf.Partitioner;
import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.encoding.Escapes;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The partitioners that every node has, and so can find by name. All use one hash, of the whole key or of its start, so
 * a start lands where the same bytes would as a key. Their names and mappings never change.
 */
public final class BuiltInPartitioner implements Partitioner {
    public static final BuiltInPartitioner WHOLE_KEY = new BuiltInPartitioner("hash", Integer.MAX_VALUE, false);

    /** Hashes a first part of variable length, without its {@link Escapes}. */
    public static final BuiltInPartitioner DELIMITED_PART =
            new BuiltInPartitioner("hash-of-first-part", RowFormat.MAX_KEY_BYTES, true);

    private static final Pattern PREFIX_NAME = Pattern.compile("hash-of-first-([1-9][0-9]{0,3})-bytes");
    private static final ScratchPool<byte[]> PARTS = new ScratchPool<>(() -> new byte[RowFormat.MAX_KEY_BYTES]);

    private final String name;
    private final int maxBytes;
    private final boolean delimited;

    private BuiltInPartitioner(String name, int maxBytes, boolean delimited) {
        this.name = name;
        this.maxBytes = maxBytes;
        this.delimited = delimited;
    }

    public static Partitioner byPrefix(int bytes) {
        if (bytes < 1 || bytes > RowFormat.MAX_KEY_BYTES) {
            throw new IllegalArgumentException(
                    "The prefix is %,d bytes. Use from 1 to %,d.".formatted(bytes, RowFormat.MAX_KEY_BYTES));
        }
        return new BuiltInPartitioner("hash-of-first-" + bytes + "-bytes", bytes, false);
    }

    public static @Nullable Partitioner named(String name) {
        Matcher prefix = PREFIX_NAME.matcher(name);
        if (prefix.matches()) {
            int bytes = Integer.parseInt(prefix.group(1));
            return bytes <= RowFormat.MAX_KEY_BYTES ? byPrefix(bytes) : null;
        }
        return name.equals(WHOLE_KEY.name) ? WHOLE_KEY : name.equals(DELIMITED_PART.name) ? DELIMITED_PART : null;
    }

    /** A directory and another node know a partitioner by its name alone, and would put the built-in one in its place. */
    public static void checkNameIsOwn(Partitioner partitioner) {
        if (!(partitioner instanceof BuiltInPartitioner) && named(partitioner.name()) != null) {
            throw new IllegalArgumentException(
                    "The name '%s' is that of a built-in partitioner, which a restart or a transfer would use instead. Give yours another."
                            .formatted(partitioner.name()));
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int partitionOf(byte[] key, int offset, int length, int partitions) {
        int counted = Math.min(length, maxBytes);
        if (!delimited) {
            return spread(Hashing.hash(key, offset, counted, 0), partitions);
        }
        byte[] part = PARTS.borrow();
        int partLength = Escapes.unescape(key, offset, Escapes.lengthBeforeEnd(key, offset, counted), part);
        int partition = spread(Hashing.hash(part, 0, partLength, 0), partitions);
        PARTS.giveBack(part);
        return partition;
    }

    /** Returns how many of a key's first bytes decide its partition. It is more than the key has if a longer one could go elsewhere. */
    public int decidingBytes(byte[] key) {
        return delimited ? Escapes.lengthBeforeEnd(key, 0, key.length) + Escapes.END_BYTES : maxBytes;
    }

    /** Scales the hash's high half. */
    private static int spread(long hash, int partitions) {
        return (int) (((hash >>> Integer.SIZE) * partitions) >>> Integer.SIZE);
    }
}
