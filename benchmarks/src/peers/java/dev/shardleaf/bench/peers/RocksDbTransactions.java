package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.transactions.TransactionalStore;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.FlushOptions;
import org.rocksdb.HashLinkedListMemTableConfig;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.OptimisticTransactionDB;
import org.rocksdb.OptimisticTransactionOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Status;
import org.rocksdb.Transaction;
import org.rocksdb.WriteOptions;

/**
 * RocksDB's optimistic transactions, each with a snapshot, at the settings of {@link RocksDbBytes}. Its memtables also have
 * Bloom filters, since a commit looks for each of its keys in them.
 */
public class RocksDbTransactions implements TransactionalStore {
    /** With memtables that are hash tables, and so cannot be scanned in order. */
    public static final class Hashed extends RocksDbTransactions {
        public Hashed(Path directory) throws RocksDBException {
            super(
                    directory,
                    RocksDbBytes.options()
                            .useFixedLengthPrefixExtractor(Long.BYTES)
                            .setMemTableConfig(new HashLinkedListMemTableConfig().setBucketCount(1 << 20)));
        }

        @Override
        public void expectOnlyWrites() {}
    }

    private final OptimisticTransactionDB database;
    private final WriteOptions writeOptions = new WriteOptions().setDisableWAL(true);
    private final OptimisticTransactionOptions withSnapshot = new OptimisticTransactionOptions().setSetSnapshot(true);

    public RocksDbTransactions(Path directory) throws RocksDBException {
        this(directory, RocksDbBytes.options().setAllowConcurrentMemtableWrite(true));
    }

    private RocksDbTransactions(Path directory, Options options) throws RocksDBException {
        options.setMemtablePrefixBloomSizeRatio(0.02).setMemtableWholeKeyFiltering(true);
        database = OptimisticTransactionDB.open(options, directory.toString());
    }

    @Override
    public void load(long key, byte[] value) throws RocksDBException {
        database.put(writeOptions, bytesOf(key), value);
    }

    /** Leaves one sorted run, all in the block cache. */
    @Override
    public void settle() throws RocksDBException {
        database.compactRange();
        try (var everything = new ReadOptions().setTotalOrderSeek(true);
                RocksIterator rows = database.newIterator(everything)) {
            rows.seekToFirst();
            while (rows.isValid()) {
                rows.next();
            }
        }
    }

    /** A small skip list is quicker to write, and slower to read past once it has been flushed. */
    @Override
    public void expectOnlyWrites() throws RocksDBException {
        database.setOptions(
                MutableColumnFamilyOptions.builder().setWriteBufferSize(8 << 20).build());
        try (var flush = new FlushOptions()) {
            database.flush(flush.setWaitForFlush(true));
        }
    }

    @Override
    public Session session() {
        return new Session() {
            private final ReadOptions readOptions = new ReadOptions().setVerifyChecksums(false);
            private Transaction transaction = database.beginTransaction(writeOptions);

            @Override
            public void begin() {
                transaction = database.beginTransaction(writeOptions, withSnapshot, transaction);
                readOptions.setSnapshot(transaction.getSnapshot());
            }

            /** The database's multi-get is batched, and the transaction's is not. It has no writes of its own yet. */
            @Override
            public List<byte @Nullable []> getAll(long[] keys) throws RocksDBException {
                List<byte[]> encoded = new ArrayList<>(keys.length);
                for (long key : keys) {
                    encoded.add(bytesOf(key));
                }
                return database.multiGetAsList(readOptions, encoded);
            }

            @Override
            public void put(long key, byte[] value) throws RocksDBException {
                transaction.put(bytesOf(key), value);
            }

            @Override
            public boolean commit() throws RocksDBException {
                try {
                    transaction.commit();
                    return true;
                } catch (RocksDBException e) {
                    Status.Code code = e.getStatus().getCode();
                    if (code != Status.Code.Busy && code != Status.Code.TryAgain) {
                        throw e;
                    }
                    return false;
                } finally {
                    transaction.clearSnapshot();
                }
            }
        };
    }

    private static byte[] bytesOf(long key) {
        return ByteBuffer.allocate(Long.BYTES).putLong(key).array();
    }
}
