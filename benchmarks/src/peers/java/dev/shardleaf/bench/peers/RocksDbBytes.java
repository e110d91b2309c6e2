package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bytes.ByteStore;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.FlushOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB with no log, compression or read checksums, with Bloom filters and a block cache that holds the data. */
public final class RocksDbBytes implements ByteStore {
    private final RocksDB database;
    private final WriteOptions writeOptions;
    private final ReadOptions readOptions;

    public RocksDbBytes(Shape shape) throws RocksDBException {
        database = RocksDB.open(options(), shape.directory().toString());
        writeOptions = new WriteOptions().setDisableWAL(true);
        readOptions = new ReadOptions().setVerifyChecksums(false);
    }

    static Options options() {
        RocksDB.loadLibrary();
        var tables = new BlockBasedTableConfig()
                .setBlockCache(new LRUCache(4L << 30))
                .setFilterPolicy(new BloomFilter(10))
                .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash);
        return new Options()
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setAllowConcurrentMemtableWrite(false)
                .setMaxWriteBufferNumber(4)
                .setTableFormatConfig(tables);
    }

    @Override
    public void put(byte[] key, byte[] value) throws RocksDBException {
        database.put(writeOptions, key, value);
    }

    @Override
    public byte @Nullable [] get(byte[] key) throws RocksDBException {
        return database.get(readOptions, key);
    }

    @Override
    public void scan(byte @Nullable [] from, int rows, BiConsumer<byte[], byte[]> visitor) {
        try (RocksIterator cursor = database.newIterator(readOptions)) {
            if (from == null) {
                cursor.seekToFirst();
            } else {
                cursor.seek(from);
            }
            for (int row = 0; row < rows && cursor.isValid(); row++, cursor.next()) {
                visitor.accept(cursor.key(), cursor.value());
            }
        }
    }

    @Override
    public void putAll(byte[][] keys, byte[][] values) throws RocksDBException {
        try (var batch = new WriteBatch()) {
            for (int i = 0; i < keys.length; i++) {
                batch.put(keys[i], values[i]);
            }
            database.write(writeOptions, batch);
        }
    }

    @Override
    public List<byte @Nullable []> getAll(byte[][] keys) throws RocksDBException {
        return database.multiGetAsList(readOptions, Arrays.asList(keys));
    }

    /** Flushes, and waits for the compactions that RocksDB itself finds due. */
    @Override
    public void settle() throws RocksDBException, InterruptedException {
        settle(database);
    }

    static void settle(RocksDB database) throws RocksDBException, InterruptedException {
        try (var flush = new FlushOptions()) {
            database.flush(flush.setWaitForFlush(true));
        }
        while (database.getLongProperty("rocksdb.compaction-pending") > 0
                || database.getLongProperty("rocksdb.num-running-compactions") > 0) {
            Thread.sleep(5);
        }
    }

    @Override
    public void fillCaches() {
        try (RocksIterator rows = database.newIterator(readOptions)) {
            rows.seekToFirst();
            while (rows.isValid()) {
                rows.next();
            }
        }
    }
}
