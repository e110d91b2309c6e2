package dev.shardleaf.cli.node;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Tables;
import dev.shardleaf.cli.node.Message.Kind;
import dev.shardleaf.cli.node.NodeSettings.Strategy;
import dev.shardleaf.cli.report.StoreReport;
import dev.shardleaf.cli.report.Throughput;
import dev.shardleaf.rebalance.Transfer;
import dev.shardleaf.rebalance.TransferProgress;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The second node: it starts empty and pulls every partition from the first. */
final class DemanderNode {
    private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(100);
    private static final Duration HANDOFF_TIMEOUT = Duration.ofMinutes(5);

    private final Store store;
    private final NodeSettings settings;
    private final Pipe pipe;
    private final Table<byte[], byte[]> table;
    private final HeapMeter heap = new HeapMeter();
    private final Throughput throughput = new Throughput();
    private @Nullable Transfer transfer;
    private long transferHeapBytes;

    DemanderNode(Store store, NodeSettings settings, Pipe pipe) {
        this.store = store;
        this.settings = settings;
        this.pipe = pipe;
        var options = TableOptions.defaults()
                .index(settings.index())
                .partitions(settings.partitions())
                .startOwning(false);
        table = store.table(Tables.DEFAULT_NAME, Codecs.BYTES, Codecs.BYTES, options);
    }

    void obey(Message message) {
        switch (message.kind()) {
            case PULL -> pull((int) message.numbers()[0], message.numbers()[1] != 0);
            case PUT, REMOVE -> writeToCopy(message);
            case FINISH -> finish(Objects.requireNonNull(transfer));
            case REPORT ->
                pipe.send(NodeReport.inspect(store, table, transferHeapBytes).toAnswer());
            case EXPORT -> export();
            case DRAW -> draw();
            default -> throw new IllegalArgumentException("A demander cannot obey " + message.kind());
        }
    }

    private void pull(int port, boolean toBeDrawn) {
        Transfer.Builder builder = Transfer.builder(
                        store, new InetSocketAddress(InetAddress.getLoopbackAddress(), port), Tables.DEFAULT_NAME)
                .token(NodeJvm.token())
                .follow(settings.writers() > 0)
                .maxBytesPerSecond(settings.maxBytesPerSecond());
        if (settings.strategy() == Strategy.SINGLE) {
            System.setProperty(DemanderSettings.MAX_BATCH_ROWS_PROPERTY, "1"); // A node has its JVM to itself.
        }
        Transfer started = builder.start();
        heap.start(); // Like the transfer's clock, this leaves out connecting, which loads all of netty's classes.
        transfer = started;
        if (toBeDrawn) {
            throughput.watch(started);
        }
        // This thread must go on taking the writers' writes meanwhile.
        new Thread(() -> reportUntilCopied(started), "progress").start();
    }

    /** A follower may never catch up with busy writers within one short wait. The handoff will see to that. */
    private void reportUntilCopied(Transfer running) {
        while (!running.tryAwait(PROGRESS_INTERVAL)) {
            TransferProgress progress = running.progress();
            if (settings.writers() > 0 && progress.partitionsDone() == progress.partitions()) {
                break;
            }
            pipe.send(Message.of(Kind.PROGRESS, progress.rows()));
        }
        pipe.send(Message.of(Kind.ANSWER));
    }

    private void writeToCopy(Message write) {
        try {
            if (write.kind() == Kind.PUT) {
                table.put(write.row().key(), write.row().value());
            } else {
                table.remove(write.row().key());
            }
        } catch (PartitionStateException e) {
            // The copy was complete before this key was first written to it, so the supply brings the write.
        }
    }

    /** Messages are obeyed in order, so every write that was sent to the copy has been applied by now. */
    private void finish(Transfer copied) {
        if (settings.writers() > 0) {
            copied.handoff(HANDOFF_TIMEOUT);
        }
        transferHeapBytes = heap.bytesSinceStart();
        TransferProgress totals = copied.progress();
        throughput.finish(totals.elapsed(), totals.payloadBytes());
        pipe.send(Message.of(Kind.ANSWER, totals.elapsed().toNanos(), totals.rowsRolledBack()));
    }

    private void export() {
        for (int number = 0; number < settings.partitions(); number++) {
            try (Cursor<byte[], byte[]> rows = table.partition(number).scan()) {
                while (rows.next()) {
                    pipe.queue(Message.put(new KeyValue(rows.key(), rows.value())));
                }
            }
        }
        pipe.send(Message.of(Kind.ANSWER));
    }

    private void draw() {
        pipe.queue(Message.text(Kind.DRAWING, throughput.section() + new StoreReport(store).sections()));
        pipe.send(Message.of(Kind.ANSWER));
    }
}
