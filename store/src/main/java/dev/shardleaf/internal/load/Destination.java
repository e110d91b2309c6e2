package dev.shardleaf.internal.load;

import dev.shardleaf.DiskFullException;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.StorageException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.WriteScope;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Writes a loader's batches to its table, counts their rows, and keeps the first failure. Thread-safe. */
public final class Destination {
    public final LongAdder applied = new LongAdder();
    public final LongAdder rolledBack = new LongAdder();
    public final boolean onlyAbsent;

    final RawTable table;

    /** Whether anyone has ended a group, and so the rows come in groups. */
    volatile boolean grouped;

    private final AtomicReference<Throwable> firstFailure = new AtomicReference<>();

    public Destination(RawTable table, boolean onlyAbsent) {
        this.table = table;
        this.onlyAbsent = onlyAbsent;
    }

    public boolean hasFailed() {
        return firstFailure.get() != null;
    }

    /**
     * Returns a new exception of the failure's kind. The failure itself would lack the caller's stack, and a
     * try-with-resources that gets one instance from both its body and {@code close} throws something else instead.
     */
    public RuntimeException describeFailure() {
        Throwable cause = Objects.requireNonNull(firstFailure.get());
        String message = String.valueOf(cause.getMessage());
        RuntimeException failure;
        if (cause instanceof StoreFullException) {
            failure = new StoreFullException(message);
        } else if (cause instanceof PartitionStateException refusal) {
            failure = new PartitionStateException(message, refusal.partition(), refusal.state());
        } else if (cause instanceof DiskFullException) {
            failure = new DiskFullException(message, cause);
        } else if (cause instanceof StorageException) {
            failure = new StorageException(message, cause);
        } else if (cause instanceof IllegalStateException) {
            failure = new IllegalStateException(message);
        } else {
            failure = new ShardleafException("The loader could not write a batch: " + cause);
        }
        if (failure.getCause() == null) {
            failure.initCause(cause);
        }
        return failure;
    }

    void write(WriteScope batch) {
        long appliedRows = 0;
        try {
            if (onlyAbsent) {
                batch.loadAbsent(table);
            } else {
                batch.overwrite(table);
            }
            appliedRows = batch.rows().size();
        } catch (Throwable e) {
            appliedRows = IntStream.range(0, batch.rows().size())
                    .filter(batch::isApplied)
                    .count();
            throw e;
        } finally {
            applied.add(appliedRows);
            if (onlyAbsent && appliedRows > 0) {
                rolledBack.add(appliedRows - batch.loadedRows());
            }
        }
    }

    /** Returns whether this is the first failure. */
    boolean fail(Throwable cause) {
        return firstFailure.compareAndSet(null, cause);
    }
}
