package dev.shardleaf.bench.bytes;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A table of one partition, which is the fastest for one thread. */
final class ShardleafBytes implements ByteStore {
    private final Table<byte[], byte[]> table;

    ShardleafBytes(IndexKind index) {
        table = Store.builder()
                .open()
                .table(
                        "bench",
                        Codecs.BYTES,
                        Codecs.BYTES,
                        TableOptions.defaults().index(index).partitions(1));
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
    public void scan(byte[] from, int rows, BiConsumer<byte[], byte[]> visitor) {
        try (Cursor<byte[], byte[]> cursor = table.scan(Range.<byte[]>all().from(from))) {
            for (int row = 0; row < rows && cursor.next(); row++) {
                visitor.accept(cursor.key(), cursor.value());
            }
        }
    }
}
