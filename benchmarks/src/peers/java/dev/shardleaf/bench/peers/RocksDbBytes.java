package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bytes.ByteStore;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** RocksDB as {@link RocksDbStore} sets it up, with keys of any length. */
public final class RocksDbBytes implements ByteStore {
    private final RocksDbStore store;

    public RocksDbBytes(Shape shape) throws RocksDBException {
        store = new RocksDbStore(shape.directory());
    }

    @Override
    public void put(byte[] key, byte[] value) throws RocksDBException {
        store.database.put(store.writeOptions, key, value);
    }

    @Override
    public byte @Nullable [] get(byte[] key) throws RocksDBException {
        return store.database.get(store.readOptions, key);
    }

    @Override
    public void scan(byte[] from, int rows, BiConsumer<byte[], byte[]> visitor) {
        try (RocksIterator cursor = store.database.newIterator(store.readOptions)) {
            cursor.seek(from);
            for (int row = 0; row < rows && cursor.isValid(); row++, cursor.next()) {
                visitor.accept(cursor.key(), cursor.value());
            }
        }
    }

    @Override
    public void settle() throws RocksDBException, InterruptedException {
        store.settle();
    }

    @Override
    public void fillCaches() {
        store.fillCaches();
    }
}
