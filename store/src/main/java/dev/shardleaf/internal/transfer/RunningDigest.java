package dev.shardleaf.internal.transfer;

import dev.shardleaf.Change;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The digest of a partition that is being written. It is summed a slice at a time, and each change behind the slices
 * corrects it, so no writer waits for more than one slice, and reading it at the end costs nothing. It covers
 * every stored row with its deadline, expired or not, so that two nodes agree whatever their clocks say.
 */
public final class RunningDigest {
    /** About a tenth of a millisecond of work. */
    public static final int SLICE_BYTES = 128 << 10;

    private final LocalPartition partition;
    private final CopyCursor.Scratch scratch;
    private @Nullable Sum sum;

    RunningDigest(LocalPartition partition, CopyCursor.Scratch scratch) {
        this.partition = partition;
        this.scratch = scratch;
    }

    /** Sums one more slice, and returns whether the {@link #value} is now known. It watches the partition until {@link #stop}. */
    public boolean advance() {
        if (sum == null) {
            Sum started = new Sum();
            partition.watch(started);
            sum = started;
        }
        return sum.cursor.isAtEnd() || sum.addSlice();
    }

    public boolean isStarted() {
        return sum != null;
    }

    public long value() {
        Throwable cause = Objects.requireNonNull(sum).loss;
        if (cause != null) {
            throw new ShardleafException(String.valueOf(cause.getMessage()), cause);
        }
        return sum.value;
    }

    /** Forgets the digest. The next {@link #advance} starts over. */
    public void stop() {
        if (sum != null) {
            partition.unwatch(sum);
            sum = null;
        }
    }

    private static long digestOf(RowList row) {
        return row.size() == 0 || row.isRemoval(0) ? 0 : Hashing.digestWithDeadline(row, 0);
    }

    /** Each start has its own, because a writer may still call one that was stopped. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the partition's turn changes the value.
    private final class Sum implements ChangeHook {
        private final CopyCursor cursor = new CopyCursor(partition, scratch);
        private volatile long value;
        private volatile @Nullable Throwable loss;

        boolean addSlice() {
            partition.locks.inTurn(() -> {
                RowList rows = cursor.next(SLICE_BYTES, true);
                long slice = 0;
                for (int row = 0; row < rows.size(); row++) {
                    slice += Hashing.digestWithDeadline(rows, row);
                }
                value += slice;
            });
            return cursor.isAtEnd();
        }

        @Override
        public void changed(RowList before, RowList after, Change.Cause cause) {
            if (cursor.hasPassed(after, 0)) {
                value += digestOf(after) - digestOf(before);
            }
        }

        @Override
        public void cleared() {
            value = 0;
        }

        @Override
        public void lost(Throwable cause) {
            loss = cause;
        }
    }
}
