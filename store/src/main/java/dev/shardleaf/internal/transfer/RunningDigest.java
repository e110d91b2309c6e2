package dev.shardleaf.internal.transfer;

import dev.shardleaf.Change;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.LocalPartition;
import org.jspecify.annotations.Nullable;

/**
 * The digest of a partition that is being written. It is summed a slice at a time, and each change behind the slices
 * corrects it, so no writer waits for more than one slice, and reading it at the end costs nothing. It covers
 * every stored row with its deadline, expired or not, so that two nodes agree whatever their clocks say.
 */
public final class RunningDigest implements ChangeHook {
    /** About a tenth of a millisecond of work. */
    public static final int SLICE_BYTES = 128 << 10;

    private final LocalPartition partition;
    private final CopyCursor cursor;

    // Written in the partition's turn.
    private volatile long sum;
    private volatile @Nullable Throwable loss;

    private RunningDigest(LocalPartition partition, CopyCursor.Scratch scratch) {
        this.partition = partition;
        this.cursor = new CopyCursor(partition, scratch);
    }

    /** Watches the partition until {@link #close}. */
    public static RunningDigest start(LocalPartition partition, CopyCursor.Scratch scratch) {
        RunningDigest digest = new RunningDigest(partition, scratch);
        partition.watch(digest);
        return digest;
    }

    /** Sums one more slice, and returns whether the {@link #value} is now known. */
    public boolean advance() {
        if (cursor.isAtEnd()) {
            return true;
        }
        partition.locks.inTurn(() -> {
            RowList rows = cursor.next(SLICE_BYTES, true);
            long slice = 0;
            for (int row = 0; row < rows.size(); row++) {
                slice += Hashing.digestWithDeadline(rows, row);
            }
            add(slice);
        });
        return cursor.isAtEnd();
    }

    public long value() {
        Throwable cause = loss;
        if (cause != null) {
            throw new ShardleafException(String.valueOf(cause.getMessage()), cause);
        }
        return sum;
    }

    public void close() {
        partition.unwatch(this);
    }

    @Override
    public void changed(RowList before, RowList after, Change.Cause cause) {
        if (cursor.hasPassed(after, 0)) {
            add(digestOf(after) - digestOf(before));
        }
    }

    @Override
    public void cleared() {
        sum = 0;
    }

    @Override
    public void lost(Throwable cause) {
        loss = cause;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // In the partition's turn.
    private void add(long amount) {
        sum += amount;
    }

    private static long digestOf(RowList row) {
        return row.size() == 0 || row.isRemoval(0) ? 0 : Hashing.digestWithDeadline(row, 0);
    }
}
