package dev.shardleaf.cli.input;

import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.internal.threads.Crew;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a file's rows, by several threads. Blocks are cut in order and each that was cut is parsed, so when
 * all threads have stopped, the earliest fault that they met is the first in the file.
 */
final class Reading {
    private final Cutter cutter;
    private final Dialect dialect;
    private final RowShape shape;
    private final LongConsumer onProgress;
    private final AtomicLong rowsRead = new AtomicLong();
    private final AtomicReference<@Nullable Fault> firstFault = new AtomicReference<>();
    private final Crew crew = new Crew();

    Reading(Cutter cutter, Dialect dialect, RowShape shape, LongConsumer onProgress) {
        this.cutter = cutter;
        this.dialect = dialect;
        this.shape = shape;
        this.onProgress = onProgress;
    }

    long run(int threads, int blockBytes, Supplier<RowSink> sinks) {
        try {
            crew.run(threads, () -> work(new Block(blockBytes), sinks.get()));
        } catch (RuntimeException e) {
            throw Objects.requireNonNullElse(firstFault.get(), e);
        }
        return rowsRead.get();
    }

    private void work(Block block, RowSink sink) {
        Parser parser = dialect.json() ? new JsonParser(shape.layout().columns(), false) : new CsvParser(dialect, true);
        try {
            while (cutAndParseIfLarge(block, parser, sink)) {
                parse(block, parser, sink);
            }
        } catch (Fault fault) {
            firstFault.updateAndGet(other -> other == null || fault.line() < other.line() ? fault : other);
            throw fault;
        }
    }

    /** A block that has grown is parsed and let go before the next is cut, so that the heap never holds two. */
    private synchronized boolean cutAndParseIfLarge(Block block, Parser parser, RowSink sink) {
        try {
            if (crew.hasFailed() || !cutter.next(block, dialect)) {
                return false;
            }
            if (block.hasGrown()) {
                parse(block, parser, sink);
                block.clear();
            }
            return true;
        } catch (Fault fault) {
            block.clear();
            crew.fail(fault); // Before another thread can cut on from the middle of a record.
            throw fault;
        }
    }

    private void parse(Block block, Parser parser, RowSink sink) {
        RowBuffer rows = sink.rows();
        int maxKeyBytes = sink.maxKeyBytes();
        int count = 0;
        for (parser.start(block); parser.next(); count++) {
            shape.write(parser.fields, maxKeyBytes, rows);
            sink.take(parser.fields.line());
        }
        onProgress.accept(rowsRead.addAndGet(count));
    }
}
