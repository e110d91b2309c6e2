package dev.shardleaf.internal.load;

import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.WriteScope;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes a loader's batches to its table, counts their rows, and keeps the first failure. Thread-safe. */
final class Destination {
    final RawTable table;
    final LongAdder applied = new LongAdder();
    final LongAdder rolledBack = new LongAdder();
    /** Whether anyone has ended a group, and so the rows come in groups. */
    volatile boolean grouped;

    private final boolean onlyAbsent;
    private final AtomicReference<Throwable> firstFailure = new AtomicReference<>();

    Destination(RawTable table, boolean onlyAbsent) {
        this.table = table;
        this.onlyAbsent = onlyAbsent;
    }

    void write(WriteScope batch) {
        try {
            if (onlyAbsent) {
                batch.loadAbsent(table);
            } else {
                batch.overwrite(table);
            }
        } catch (Throwable e) {
            count(
                    batch,
                    IntStream.range(0, batch.rows().size())
                            .filter(batch::isApplied)
                            .count());
            throw e;
        }
        count(batch, batch.rows().size());
    }

    void fail(Throwable cause) {
        firstFailure.compareAndSet(null, cause);
    }

    @Nullable
    Throwable failure() {
        return firstFailure.get();
    }

    private void count(WriteScope batch, long appliedRows) {
        applied.add(appliedRows);
        if (onlyAbsent && appliedRows > 0) {
            rolledBack.add(appliedRows - batch.loadedRows());
        }
    }
}
