package dev.shardleaf.internal.raw;

import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.btree.internal.TreeWriter;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.Closures;
import dev.shardleaf.core.internal.RowList;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of one partition, from when it becomes {@code MOVING} until it is complete. One thread supplies it
 * at a time, while the host may write to the partition: the keys that the host writes are remembered, and the supply
 * never touches them.
 */
public final class Intake {
    /** The working memory of a supply, which many intakes can share. One thread at a time. */
    public static final class Scratch {
        private final TreeWriter treeWriter = new TreeWriter();
        private final Preload preload = new Preload(treeWriter);
        private final Overwrite overwrite = new Overwrite(treeWriter);
        private long rolledBack;

        /** Returns how many rows were created and then rolled back, through this scratch. */
        public long rolledBack() {
            return rolledBack;
        }
    }

    private final LocalPartition partition;
    private final RawTable table;
    private final LocalKeys localKeys;
    private volatile @Nullable RuntimeException failure;

    private Intake(LocalPartition partition) {
        this.partition = partition;
        this.table = partition.table();
        this.localKeys = new LocalKeys(table.pool());
    }

    /**
     * Makes a partition {@code MOVING} and empty.
     *
     * @throws PartitionStateException if it is being received already, or holds rows and {@code replace} is not set
     */
    public static Intake begin(LocalPartition partition, boolean replace) {
        Intake intake = new Intake(partition);
        partition.exclusively(() -> {
            if (partition.holding().intake() != null || (partition.size() > 0 && !replace)) {
                throw partition.table().refusal(partition.number(), partition.state(), "received");
            }
            partition.evict("it is being replaced");
            partition.become(PartitionState.MOVING, 0, intake);
        });
        return intake;
    }

    /**
     * Creates all of a range of rows, and then initialises their entries. A row is rolled back if the host wrote its key,
     * or if {@code initializer} refuses it. If that throws or memory runs out, so are all rows that have no entry yet.
     * The rows must be puts of this partition, strictly ascending, with keys within the table's limit.
     */
    public void preload(Scratch scratch, RowList rows, int from, int to, @Nullable IntPredicate initializer) {
        supply(scratch, scratch.preload, rows, from, to, initializer, to - from);
    }

    /** Like {@link #preload}, with each row created and given its entry before the next. */
    public void preloadRowByRow(Scratch scratch, RowList rows, int from, int to, @Nullable IntPredicate initializer) {
        supply(scratch, scratch.preload, rows, from, to, initializer, 1);
    }

    /** Applies the source's puts and removals, in their order, except to the keys that the host wrote. */
    public void applyChanges(Scratch scratch, RowList rows, int from, int to) {
        supply(scratch, scratch.overwrite, rows, from, to, null, 1);
    }

    /** Makes the copy complete, with its source's position, and forgets the host's keys. */
    public void finish(PartitionState state, long position) {
        partition.exclusively(() -> {
            checkRunning();
            end("its transfer has finished");
            partition.holding().data().owner.returnSpares();
            partition.become(state, position, null);
        });
    }

    /** Drops the copy, unless this intake has ended already. */
    public void abort() {
        partition.exclusively(() -> {
            if (partition.holding().intake() == this) {
                partition.evict("its transfer was aborted");
            }
        });
    }

    /** Called within the host's turn, after its write. A key that cannot be remembered fails the transfer instead. */
    void rememberLocalWrites(EntryWrite write, int from, int to) {
        try {
            localKeys.addApplied(write, from, to);
        } catch (OutOfPagesException e) {
            failure = table.full(e);
        }
    }

    /** No writer may have the partition pinned. */
    void end(String why) {
        failure = new ShardleafException("Partition %d of table '%s' takes no more supply: %s."
                .formatted(partition.number(), table.name(), why));
        localKeys.release();
    }

    long verify() {
        return localKeys.verify();
    }

    private void checkRunning() {
        RuntimeException cause = failure;
        if (cause != null) {
            throw cause;
        }
    }

    private void supply(
            Scratch scratch,
            EntryWrite write,
            RowList rows,
            int from,
            int to,
            @Nullable IntPredicate initializer,
            int step) {
        write.begin(rows, from, to);
        partition.inTurn(() -> {
            checkRunning();
            write.admitting(localKeys.isEmpty() && initializer == null ? null : row -> admits(rows, row, initializer));
            try (var inside = initializer == null ? null : Closures.enter()) {
                for (int row = from; row < to; row += step) {
                    write.write(partition, row, row + step, null);
                }
            } catch (OutOfPagesException e) {
                throw table.full(e);
            } finally {
                scratch.rolledBack += write.rolledBack();
            }
        });
    }

    private boolean admits(RowList rows, int row, @Nullable IntPredicate initializer) {
        return !localKeys.contains(rows, row) && (initializer == null || initializer.test(row));
    }
}
