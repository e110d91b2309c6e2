package dev.shardleaf.bench.bulk;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table with the default options, in a store that has room for this many entries on any machine. */
public final class ShardleafBulkStore implements BulkStore {
    private static final long ROOM_PER_ENTRY = 256;

    private final ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES);
    private final Store store;
    private final Table<Long, byte[]> table;
    private final Batch<Long, byte[]> batch;

    public ShardleafBulkStore(int entries) {
        store = Store.builder()
                .maxMemory((64L << 20) + entries * ROOM_PER_ENTRY)
                .open();
        table = store.table("bench", Codecs.LONG, Codecs.BYTES);
        batch = table.newBatch();
    }

    public long usedBytes() {
        return store.stats().usedBytes();
    }

    @Override
    public void put(long key, byte[] bytes) {
        table.put(key, bytes);
    }

    @Override
    public byte @Nullable [] get(long key) {
        return table.get(key);
    }

    @Override
    public void putAll(long[] keys, byte[][] values) {
        batch.clear();
        for (int i = 0; i < keys.length; i++) {
            batch.put(keys[i], values[i]);
        }
        table.write(batch);
    }

    @Override
    public void getAll(long[] keys, Visitor visitor) {
        Long[] boxed = new Long[keys.length];
        Arrays.setAll(boxed, i -> keys[i]);
        List<byte @Nullable []> values = table.getAll(Arrays.asList(boxed));
        for (int i = 0; i < keys.length; i++) {
            visitor.visit(keys[i], values.get(i));
        }
    }

    @Override
    public void scan(Visitor visitor) {
        try (Cursor<Long, byte[]> cursor = table.scan()) {
            while (cursor.next()) {
                visitor.visit(cursor.key(), cursor.value(value.clear()) == VALUE_BYTES ? value.array() : null);
            }
        }
    }
}
