package dev.shardleaf.cli.node;

import dev.shardleaf.Codecs;
import dev.shardleaf.Loader;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Tables;
import dev.shardleaf.cli.node.Message.Kind;
import dev.shardleaf.rebalance.SupplyServer;

/** The first node: it is loaded with rows, and then supplies them. */
final class SupplierNode {
    private final Store store;
    private final Pipe pipe;
    private final Table<byte[], byte[]> table;
    private final Loader<byte[], byte[]> loader;
    private final ClientWriters writers;
    private final HeapMeter heap = new HeapMeter();

    SupplierNode(Store store, NodeSettings settings, Pipe pipe) {
        this.store = store;
        this.pipe = pipe;
        table = store.table(
                Tables.DEFAULT_NAME,
                Codecs.BYTES,
                Codecs.BYTES,
                TableOptions.defaults().index(settings.index()).partitions(settings.partitions()));
        loader = table.loader();
        writers = new ClientWriters(table, settings.writers(), pipe);
    }

    void obey(Message message) {
        switch (message.kind()) {
            case PUT -> load(message.row());
            case SERVE -> pipe.send(Message.of(Kind.ANSWER, serve()));
            case START_WRITERS -> writers.start();
            case STOP_WRITERS -> pipe.send(Message.of(Kind.ANSWER, writers.stop()));
            case REPORT ->
                pipe.send(
                        NodeReport.inspect(store, table, heap.bytesSinceStart()).toAnswer());
            default -> throw new IllegalArgumentException("A supplier cannot obey " + message.kind());
        }
    }

    private void load(KeyValue row) {
        loader.put(row.key(), row.value());
        writers.offer(row);
    }

    /** Returns the port, on loopback. The server lasts as long as the process. */
    private int serve() {
        loader.close();
        SupplyServer server = SupplyServer.builder(store).token(NodeJvm.token()).start();
        heap.start();
        return server.address().getPort();
    }
}
