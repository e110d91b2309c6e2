package dev.shardleaf.bench.hash;

import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A hash table, which is told no size. */
final class ShardleafHashStore implements HashStore {
    private final Store store = Store.builder().open();
    private final ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES);

    final Table<Long, byte[]> table;

    ShardleafHashStore(int partitions) {
        table = store.table(
                "bench",
                Codecs.LONG,
                Codecs.BYTES,
                TableOptions.defaults().index(IndexKind.HASH).partitions(partitions));
    }

    @Override
    public void put(long key, byte[] bytes) {
        table.put(key, bytes);
    }

    @Override
    public byte @Nullable [] get(long key) {
        return table.get(key, value.clear()) == VALUE_BYTES ? value.array() : null;
    }

    @Override
    public long usedBytes() {
        return store.stats().usedBytes();
    }
}
