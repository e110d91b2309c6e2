package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.durable.DurableStore;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB with its log, recycled so that a sync need not touch the file's size, and with no compression. */
public final class RocksDbDirectory implements DurableStore {
    private final Path directory;
    private final ByteBuffer keyBuffer = ByteBuffer.allocate(Long.BYTES);
    private final WriteOptions writeOptions;
    private final WriteBatch batch;

    @SuppressWarnings("NullAway.Init") // Set by open.
    private RocksDB database;

    public RocksDbDirectory(Path directory) {
        RocksDB.loadLibrary();
        this.directory = directory;
        this.writeOptions = new WriteOptions();
        this.batch = new WriteBatch();
    }

    @Override
    public void open(boolean synced) throws RocksDBException {
        var options = new Options()
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setMaxWriteBufferNumber(4)
                .setRecycleLogFileNum(4);
        database = RocksDB.open(options, directory.toString());
        writeOptions.setSync(synced);
    }

    @Override
    public void put(long key, byte[] value) throws RocksDBException {
        database.put(writeOptions, bytesOf(key), value);
    }

    @Override
    public void add(long key, byte[] value) throws RocksDBException {
        batch.put(keyBuffer.putLong(0, key).array(), value);
    }

    @Override
    public void write() throws RocksDBException {
        database.write(writeOptions, batch);
        batch.clear();
    }

    @Override
    public byte @Nullable [] get(long key) throws RocksDBException {
        return database.get(bytesOf(key));
    }

    @Override
    public void settleAndClose() throws RocksDBException, InterruptedException {
        RocksDbBytes.settle(database);
        database.closeE();
    }

    private static byte[] bytesOf(long key) {
        return ByteBuffer.allocate(Long.BYTES).putLong(key).array();
    }
}
