package dev.shardleaf.it.leaks;

import dev.shardleaf.BulkLoad;
import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.Loader;
import dev.shardleaf.Snapshot;
import dev.shardleaf.Store;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.rebalance.SupplyServer;
import dev.shardleaf.rebalance.Transfer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/** Opens, uses and closes all that has a thread, a file, a socket, a bean or native memory. */
public final class Cycle implements Consumer<Path> {
    @Override
    public void accept(Path directory) {
        try (Store memory =
                        Store.builder().maxMemory(16 << 20).jmxName("memory").open();
                Store durable = Store.builder()
                        .maxMemory(16 << 20)
                        .directory(directory)
                        .durability(Durability.BACKGROUND)
                        .jmxName("durable")
                        .open();
                SupplyServer server = SupplyServer.builder(memory).start()) {
            Table<Long, Long> table = memory.table(
                    "t", Codecs.LONG, Codecs.LONG, TableOptions.defaults().evictWhenFull(true));
            fill(memory, table);
            durable.dropTable("t"); // The last cycle's copy is of another history.
            try (Transfer transfer =
                    Transfer.builder(durable, server.address(), "t").start()) {
                transfer.await(Duration.ofMinutes(1));
            }
            if (durable.table("t", Codecs.LONG, Codecs.LONG).size() != 4) {
                throw new AssertionError("The transfer has lost rows.");
            }
        }
    }

    private static void fill(Store store, Table<Long, Long> table) {
        try (Subscription subscription = table.listen(change -> {});
                Snapshot snapshot = store.snapshot();
                Loader<Long, Long> loader = table.loader();
                BulkLoad<Long, Long> load = table.bulkLoad(BulkLoad.OnDuplicate.FAIL)) {
            table.put(1L, System.nanoTime(), Duration.ofHours(1));
            loader.put(2L, 2L);
            store.transact(transaction -> transaction.put(table, 3L, 3L));
            try (BulkLoad.Writer<Long, Long> writer = load.writer()) {
                writer.put(4L, 4L);
            }
            load.commit();
        }
    }
}
