package dev.shardleaf.internal.load;

import dev.shardleaf.DiskFullException;
import dev.shardleaf.LoaderOptions;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.StorageException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.RawTable;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/**
 * Deals a loader's rows to lanes, which write side by side. A key always takes the same lane, and a lane keeps its
 * order. So every thread's writes to a key keep theirs, with no state for any thread. Thread-safe.
 *
 * <p>Where there are enough partitions, each belongs to one lane: lanes then never meet in a tree, and related rows
 * share a batch. Otherwise keys are dealt in blocks of neighbours, since two lanes that took turns along an ascending
 * run would split each other's full leaves. That ends when rows start to come in groups, which must not be parted.
 */
public final class Load {
    /** Keys that differ only in this many last bytes are one block. */
    private static final int BLOCK_BYTES = 2;

    private final Destination destination;
    private final List<Lane> lanes;
    private final ReentrantLock finishing = new ReentrantLock();
    private final RowBuffer unwrittenKeys = new RowBuffer();
    private volatile boolean dealsBlocks;

    public Load(RawTable table, LoaderOptions options) {
        this.destination = new Destination(table, options.isolated());
        this.lanes = Stream.generate(() -> new Lane(destination, options.bufferBytes() / options.parallelism()))
                .limit(options.parallelism())
                .toList();
        this.dealsBlocks = table.partitionCount() < lanes.size();
    }

    /** Takes a list's only row, or returns false if the load has finished or failed. */
    public boolean add(RowList row) {
        int partition = destination.table.partitionOf(row, 0);
        if (dealsBlocks && !destination.grouped) {
            Lane lane = lanes.get(laneOfBlock(row));
            boolean taken = lane.add(row);
            if (destination.grouped) {
                lane.drain(); // The flush below may have missed this row.
            }
            return taken;
        }
        if (dealsBlocks) {
            flush(); // Keys are about to change lanes, and must not overtake their earlier rows.
            dealsBlocks = false;
        }
        return lanes.get(partition % lanes.size()).add(row);
    }

    /** Ends the calling thread's group of related rows. */
    public void endGroup() {
        destination.grouped = true;
        lanes.forEach(Lane::endGroup);
    }

    public long currentBytes() {
        return lanes.stream().mapToLong(Lane::currentBytes).sum();
    }

    public long peakBytes() {
        return lanes.stream().mapToLong(Lane::peakBytes).sum();
    }

    /** Waits until the rows taken so far are written, or the load has failed. */
    public void flush() {
        lanes.forEach(Lane::hurry);
        lanes.forEach(Lane::drain);
    }

    /** Refuses further rows, lets each lane write what it can, and returns the keys of the rows that none could. */
    public RowList finish() {
        finishing.lock();
        try {
            lanes.forEach(Lane::refuseMore);
            lanes.forEach(lane -> lane.finish(unwrittenKeys));
            return unwrittenKeys;
        } finally {
            finishing.unlock();
        }
    }

    public long appliedRows() {
        return destination.applied.sum();
    }

    public long rowsRolledBack() {
        return destination.rolledBack.sum();
    }

    public boolean hasFailed() {
        return destination.failure() != null;
    }

    /**
     * Returns a new exception of the failure's kind. The failure itself would lack the caller's stack, and a
     * try-with-resources that gets one instance from both its body and {@code close} throws something else instead.
     */
    public RuntimeException describeFailure() {
        Throwable cause = Objects.requireNonNull(destination.failure());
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

    private int laneOfBlock(RowList row) {
        long block = Hashing.hash(row.array(), row.keyOffset(0), Math.max(0, row.keyLength(0) - BLOCK_BYTES), 0);
        return Math.floorMod(block, lanes.size());
    }
}
