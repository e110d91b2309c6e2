package dev.shardleaf.cli.node;

import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.RowSource;
import dev.shardleaf.cli.node.Message.Kind;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A supplier and a demander, each in a process of its own. The methods are the steps of a rebalance, in order. */
public final class NodePair implements AutoCloseable {
    private static final int ROWS_PER_COUNT = 1024;

    /** How the move went; {@code writes} counts the writers' puts and removals. */
    public record Move(Duration elapsed, long rolledBack, long writes) {}

    public record Reports(NodeReport supplier, NodeReport demander) {}

    private final Progress progress;
    private final Supervisor supervisor;
    private final NodeProcess supplier;
    private final NodeProcess demander;
    private long port;

    public NodePair(NodeSettings settings, Progress progress) {
        this.progress = progress;
        supervisor = new Supervisor(progress);
        try {
            supplier = supervisor.start(NodeMain.SUPPLIER, settings);
            demander = supervisor.start(NodeMain.DEMANDER, settings);
        } catch (RuntimeException e) {
            supervisor.close();
            throw e;
        }
    }

    /** Loads the supplier, and returns the number of rows. */
    public long load(RowSource source) {
        return supervisor.run(() -> {
            long rows = 0;
            for (KeyValue row = source.next(); row != null; row = source.next()) {
                supplier.pipe().queue(Message.put(row));
                if (++rows % ROWS_PER_COUNT == 0) {
                    progress.count(rows, source.expectedRows());
                }
            }
            port = supplier.ask(Message.of(Kind.SERVE)).join()[0];
            return rows;
        });
    }

    /**
     * Moves every partition. The writers' mirrored writes pass through here, as they would through a host. The supplier
     * answers STOP_WRITERS after the last of them, so they all reach the demander before FINISH does.
     */
    public Move move(long expectedRows, boolean toBeDrawn) {
        supplier.listen(this::relay);
        demander.listen(message -> progress.count(message.numbers()[0], expectedRows));
        return supervisor.run(() -> {
            CompletableFuture<long[]> copied = demander.ask(Message.of(Kind.PULL, port, toBeDrawn ? 1 : 0));
            supplier.pipe().send(Message.of(Kind.START_WRITERS));
            copied.join();
            long writes = supplier.ask(Message.of(Kind.STOP_WRITERS)).join()[0];
            long[] totals = demander.ask(Message.of(Kind.FINISH)).join();
            return new Move(Duration.ofNanos(totals[0]), totals[1], writes);
        });
    }

    private void relay(Message write) {
        demander.pipe().queue(write);
        if (!supplier.pipe().hasInput()) {
            demander.pipe().flush();
        }
    }

    public Reports inspect() {
        return supervisor.run(() -> {
            var first = supplier.ask(Message.of(Kind.REPORT)).thenApply(NodeReport::fromAnswer);
            var second = demander.ask(Message.of(Kind.REPORT)).thenApply(NodeReport::fromAnswer);
            return new Reports(first.join(), second.join());
        });
    }

    /** Hands over each row that the demander holds, partition by partition. */
    public void export(long expectedRows, Consumer<KeyValue> sink) {
        var rows = new AtomicLong();
        demander.listen(message -> {
            sink.accept(message.row());
            progress.count(rows.incrementAndGet(), expectedRows);
        });
        supervisor.run(() -> demander.ask(Message.of(Kind.EXPORT)).join());
    }

    /** Returns the sections of a report on the move and on the demander's store. */
    public String draw() {
        var drawing = new CompletableFuture<String>();
        demander.listen(message -> drawing.complete(message.text()));
        supervisor.run(() -> demander.ask(Message.of(Kind.DRAW)).join());
        return drawing.join();
    }

    @Override
    public void close() {
        supervisor.close();
    }

    @Override
    public String toString() {
        return "a " + supplier + " and a " + demander;
    }
}
