package dev.shardleaf.cli.input;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.threads.Crew;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a file's rows, by several threads. Blocks are cut in order and each that was cut is parsed, so when
 * all threads have stopped, the earliest fault that they met is the first in the file.
 *
 * <p>The heap holds only a few blocks at a time, so the heap that a load needs depends on its longest rows and not on
 * the size of the file.
 */
final class Reading {
    private final Cutter cutter;
    private final RowShape shape;
    private final LongConsumer onProgress;
    private final AtomicLong rowsRead = new AtomicLong();
    private final AtomicReference<@Nullable Fault> firstFault = new AtomicReference<>();
    private final Crew crew = new Crew();

    Reading(Cutter cutter, RowShape shape, LongConsumer onProgress) {
        this.cutter = cutter;
        this.shape = shape;
        this.onProgress = onProgress;
    }

    long run(int threads, int blockChars, Supplier<RowSink> sinks) {
        try {
            crew.run(threads, () -> work(blockChars, sinks.get()));
        } catch (RuntimeException e) {
            throw Objects.requireNonNullElse(firstFault.get(), e);
        }
        return rowsRead.get();
    }

    private void work(int blockChars, RowSink sink) {
        char[] own = new char[2 * blockChars];
        try {
            for (Block block; (block = cut(blockChars, own, sink)) != null; ) {
                parse(block, sink);
            }
        } catch (Fault fault) {
            firstFault.updateAndGet(other -> other == null || fault.line() < other.line() ? fault : other);
            throw fault;
        }
    }

    /** Copies the next block. One that is too large for that is parsed here, so that the heap never holds two such. */
    private synchronized @Nullable Block cut(int blockChars, char[] own, RowSink sink) {
        try {
            while (!crew.hasFailed()) {
                Block block = cutter.peek(blockChars);
                if (block == null) {
                    break;
                }
                if (block.length() <= own.length) {
                    Block copy = block.copyInto(own);
                    cutter.drop(block);
                    return copy;
                }
                parse(block, sink);
                cutter.drop(block);
            }
            return null;
        } catch (RuntimeException | Error e) {
            crew.fail(e); // Before another thread can take the same block.
            throw e;
        }
    }

    private void parse(Block block, RowSink sink) {
        RowBuffer rows = sink.rows();
        int maxKeyBytes = sink.maxKeyBytes();
        Consumer<Fields> store = fields -> {
            shape.write(fields, maxKeyBytes, rows);
            sink.take(fields.line());
        };
        int count = block.dialect().json() ? new JsonRecords(block, store).read() : new CsvRecords(block, store).read();
        onProgress.accept(rowsRead.addAndGet(count));
    }
}
