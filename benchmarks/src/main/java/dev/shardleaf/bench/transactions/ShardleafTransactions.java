package dev.shardleaf.bench.transactions;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.ConflictException;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One table with its default partitions: one for a tree, 256 for a hash index. */
final class ShardleafTransactions implements TransactionalStore {
    private static final int LOAD_BATCH = 100_000;

    private final Store store = Store.builder().maxMemory(8L << 30).open();
    private final Table<Long, byte[]> table;

    private final Batch<Long, byte[]> loading;

    ShardleafTransactions(IndexKind index) {
        table = store.table(
                "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().index(index));
        loading = table.newBatch();
    }

    @Override
    public void load(long key, byte[] value) {
        if (loading.put(key, value).size() == LOAD_BATCH) {
            settle();
        }
    }

    @Override
    public void settle() {
        table.write(loading);
        loading.clear();
    }

    @Override
    public Session session() {
        return new Session() {
            private @Nullable Transaction transaction;

            @Override
            public void begin() {
                transaction = store.begin();
            }

            @Override
            public List<byte @Nullable []> getAll(long[] keys) {
                List<Long> boxed = new ArrayList<>(keys.length);
                for (long key : keys) {
                    boxed.add(key);
                }
                return Objects.requireNonNull(transaction).getAll(table, boxed);
            }

            @Override
            public void put(long key, byte[] value) {
                Objects.requireNonNull(transaction).put(table, key, value);
            }

            @Override
            public boolean commit() {
                try {
                    Objects.requireNonNull(transaction).commit();
                    return true;
                } catch (ConflictException e) {
                    return false;
                }
            }
        };
    }
}
