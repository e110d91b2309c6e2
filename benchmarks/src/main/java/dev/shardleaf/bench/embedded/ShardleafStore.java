package dev.shardleaf.bench.embedded;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import org.jspecify.annotations.Nullable;

/** A table with the default options: one partition, indexed by a tree. */
final class ShardleafStore implements KeyValueStore {
    private static final int LOAD_BATCH = 1_000;

    private final Table<Long, byte[]> table = Store.builder().open().table("bench", Codecs.LONG, Codecs.BYTES);

    /** Returns a new table with the first entries. Small random batches leave its leaves as full as single puts do. */
    static Table<Long, byte[]> loadedTable(int entries) {
        Table<Long, byte[]> table = new ShardleafStore().table;
        Batch<Long, byte[]> batch = table.newBatch();
        byte[] value = new byte[VALUE_BYTES];
        for (int index = 0; index < entries; index++) {
            long key = Keys.at(index);
            batch.put(key, Values.fill(value, key, Values.LOADED));
            if ((index + 1) % LOAD_BATCH == 0 || index + 1 == entries) {
                table.write(batch);
                batch.clear();
            }
        }
        return table;
    }

    @Override
    public void put(long key, byte[] value) {
        table.put(key, value);
    }

    @Override
    public byte @Nullable [] get(long key) {
        return table.get(key);
    }
}
