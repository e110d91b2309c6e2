package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bulk.BulkStore;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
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
public final class RocksDbStore implements BulkStore {
    private final ByteBuffer keyBuffer = ByteBuffer.allocate(Long.BYTES);
    private final byte[] found = new byte[VALUE_BYTES];
    final RocksDB database;
    final WriteOptions writeOptions;
    final ReadOptions readOptions;

    public RocksDbStore(Path directory) throws RocksDBException {
        database = RocksDB.open(options(), directory.toString());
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
    public void put(long key, byte[] value) throws RocksDBException {
        database.put(writeOptions, keyBuffer.putLong(0, key).array(), value);
    }

    @Override
    public byte @Nullable [] get(long key) throws RocksDBException {
        return database.get(readOptions, keyBuffer.putLong(0, key).array(), found) == VALUE_BYTES ? found : null;
    }

    @Override
    public void putAll(long[] keys, byte[][] values) throws RocksDBException {
        try (var batch = new WriteBatch()) {
            for (int i = 0; i < keys.length; i++) {
                batch.put(keyBuffer.putLong(0, keys[i]).array(), values[i]);
            }
            database.write(writeOptions, batch);
        }
    }

    @Override
    public void getAll(long[] keys, Visitor visitor) throws RocksDBException {
        List<byte[]> encoded = Arrays.stream(keys)
                .mapToObj(key -> keyBuffer.putLong(0, key).array().clone())
                .toList();
        List<byte[]> values = database.multiGetAsList(readOptions, encoded);
        for (int i = 0; i < keys.length; i++) {
            visitor.visit(keys[i], values.get(i));
        }
    }

    @Override
    public void scan(Visitor visitor) {
        try (RocksIterator rows = database.newIterator(readOptions)) {
            for (rows.seekToFirst(); rows.isValid(); rows.next()) {
                rows.key(keyBuffer.array());
                visitor.visit(keyBuffer.getLong(0), rows.value(found) == VALUE_BYTES ? found : null);
            }
        }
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
