package dev.shardleaf.bench.rebalance;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.rebalance.SupplyServer;
import dev.shardleaf.rebalance.Transfer;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.BiConsumer;

/** A Shardleaf node with default settings. Each demand fills a new store. */
final class ShardleafNode implements Node {
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();
    private static final String TABLE = "bench";

    private final boolean rowByRow;
    private Store store = Store.builder().open();

    ShardleafNode(boolean rowByRow) {
        this.rowByRow = rowByRow;
    }

    @Override
    public int supply(Dataset dataset) {
        Table<Long, byte[]> table = store.table(
                TABLE, Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(PARTITIONS));
        dataset.forEach(table::put);
        return SupplyServer.builder(store)
                .bind(new InetSocketAddress(HOST, 0))
                .start()
                .address()
                .getPort();
    }

    @Override
    public Duration demand(int supplierPort) {
        Transfer.Builder builder = Transfer.builder(store, new InetSocketAddress(HOST, supplierPort), TABLE);
        if (rowByRow) {
            System.setProperty(DemanderSettings.MAX_BATCH_ROWS_PROPERTY, "1"); // A node has its JVM to itself.
        }
        try (Transfer transfer = builder.start()) {
            transfer.await(PATIENCE);
            return transfer.progress().elapsed();
        }
    }

    @Override
    public void forEachLocal(BiConsumer<Long, byte[]> action) {
        Table<Long, byte[]> table = store.table(TABLE, Codecs.LONG, Codecs.BYTES);
        for (int partition = 0; partition < PARTITIONS; partition++) {
            try (Cursor<Long, byte[]> cursor = table.partition(partition).scan()) {
                while (cursor.next()) {
                    action.accept(cursor.key(), cursor.value());
                }
            }
        }
    }

    @Override
    public long usedBytes() {
        return store.stats().usedBytes();
    }

    @Override
    public void stop() {
        store.close();
        store = Store.builder().open();
    }
}
