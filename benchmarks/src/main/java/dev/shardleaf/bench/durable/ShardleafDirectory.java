package dev.shardleaf.bench.durable;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A table in a directory, with the default settings. */
final class ShardleafDirectory implements DurableStore {
    private final Path directory;
    private final IndexKind index;

    @SuppressWarnings("NullAway.Init") // Set by open.
    private Store store;

    @SuppressWarnings("NullAway.Init")
    private Table<Long, byte[]> table;

    @SuppressWarnings("NullAway.Init")
    private Batch<Long, byte[]> batch;

    ShardleafDirectory(Path directory, IndexKind index) {
        this.directory = directory;
        this.index = index;
    }

    static Table<Long, byte[]> tableOf(Store store, IndexKind index) {
        return store.table(
                "bench", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().index(index));
    }

    @Override
    public void open(boolean synced) {
        store = Store.builder()
                .directory(directory)
                .durability(synced ? Durability.SYNCED : Durability.WRITTEN)
                .open();
        table = tableOf(store, index);
        batch = table.newBatch();
    }

    @Override
    public void put(long key, byte[] value) {
        table.put(key, value);
    }

    @Override
    public void add(long key, byte[] value) {
        batch.put(key, value);
    }

    @Override
    public void write() {
        table.write(batch);
        batch.clear();
    }

    @Override
    public byte @Nullable [] get(long key) {
        return table.get(key);
    }

    @Override
    public void settleAndClose() {
        store.close();
    }
}
