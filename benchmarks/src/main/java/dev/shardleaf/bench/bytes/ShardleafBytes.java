package dev.shardleaf.bench.bytes;

import com.sun.management.OperatingSystemMXBean;
import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A table in a store with the default settings. Only entries that would not fit under the default cap raise it. */
final class ShardleafBytes implements ByteStore {
    private static final int ROOM_BESIDE_AN_ENTRY = 100;

    private final Store store;
    private final Table<byte[], byte[]> table;
    private final Batch<byte[], byte[]> batch;

    ShardleafBytes(TableOptions options, Shape shape) {
        long room = shape.entries() * (2 * (long) shape.meanKeyBytes() + shape.valueBytes() + ROOM_BESIDE_AN_ENTRY);
        long usualCap =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() / 4;
        store = (room > usualCap ? Store.builder().maxMemory(room) : Store.builder()).open();
        table = store.table("bench", Codecs.BYTES, Codecs.BYTES, options);
        batch = table.newBatch();
    }

    @Override
    public void put(byte[] key, byte[] value) {
        table.put(key, value);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return table.get(key);
    }

    @Override
    public void scan(byte @Nullable [] from, int rows, BiConsumer<byte[], byte[]> visitor) {
        try (Cursor<byte[], byte[]> cursor =
                from == null ? table.scan() : table.scan(Range.<byte[]>all().from(from))) {
            for (int row = 0; row < rows && cursor.next(); row++) {
                visitor.accept(cursor.key(), cursor.value());
            }
        }
    }

    @Override
    public void putAll(byte[][] keys, byte[][] values) {
        batch.clear();
        for (int i = 0; i < keys.length; i++) {
            batch.put(keys[i], values[i]);
        }
        table.write(batch);
    }

    @Override
    public List<byte @Nullable []> getAll(byte[][] keys) {
        return table.getAll(Arrays.asList(keys));
    }

    @Override
    public long usedBytes() {
        return store.stats().usedBytes();
    }
}
