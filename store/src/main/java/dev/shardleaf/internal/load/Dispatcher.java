package dev.shardleaf.internal.load;

import dev.shardleaf.LoaderOptions;
import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/**
 * Spreads a loader's rows over queues, which write in parallel. A key always goes to the same queue, and a queue keeps its
 * order, so each thread's writes to a key keep theirs. Thread-safe.
 *
 * <p>Where there are enough partitions, each belongs to one queue: no two queues then write to one tree, and related rows
 * share a batch. Otherwise neighbouring keys go to the same queue, in blocks, since two queues that alternated along
 * ascending keys would split each other's full leaves. That ends once rows come in groups, which must stay together.
 */
public final class Dispatcher {
    /** Keys that differ only in this many last bytes are one block. */
    private static final int BLOCK_BYTES = 2;

    private final Destination destination;
    private final List<LoaderQueue> queues;
    private final ReentrantLock finishing = new ReentrantLock();
    private final RowBuffer unwrittenKeys = new RowBuffer();
    private volatile boolean splitsPartitions;

    public Dispatcher(Destination destination, LoaderOptions options) {
        this.destination = destination;
        this.queues = Stream.generate(() -> new LoaderQueue(destination, options.bufferBytes() / options.parallelism()))
                .limit(options.parallelism())
                .toList();
        this.splitsPartitions = destination.table.partitionCount() < queues.size();
    }

    /** Takes a list's only row, or returns false if the loader has finished or failed. */
    public boolean add(RowList row) {
        int partition = destination.table.partitionOf(row, 0);
        if (splitsPartitions && !destination.grouped) {
            LoaderQueue queue = queues.get(queueOfBlock(row));
            boolean taken = queue.add(row);
            if (destination.grouped) {
                queue.drain(); // The flush below may have missed this row.
            }
            return taken;
        }
        if (splitsPartitions) {
            flush(); // Keys are about to change queues, and must not overtake their earlier rows.
            splitsPartitions = false;
        }
        return queues.get(partition % queues.size()).add(row);
    }

    /** Ends the calling thread's group of related rows. */
    public void endGroup() {
        destination.grouped = true;
        queues.forEach(LoaderQueue::endGroup);
    }

    public long currentBytes() {
        return queues.stream().mapToLong(LoaderQueue::currentBytes).sum();
    }

    public long peakBytes() {
        return queues.stream().mapToLong(LoaderQueue::peakBytes).sum();
    }

    /** Waits until the rows taken so far are written, or the loader has failed. */
    public void flush() {
        queues.forEach(LoaderQueue::hurry);
        queues.forEach(LoaderQueue::drain);
    }

    /** Refuses further rows, lets each queue write what it can, and returns the keys of the rows that none could. */
    public RowList finish() {
        finishing.lock();
        try {
            queues.forEach(LoaderQueue::refuseMore);
            queues.forEach(queue -> queue.finish(unwrittenKeys));
            return unwrittenKeys;
        } finally {
            finishing.unlock();
        }
    }

    private int queueOfBlock(RowList row) {
        long block = Hashing.hash(row.array(), row.keyOffset(0), Math.max(0, row.keyLength(0) - BLOCK_BYTES), 0);
        return Math.floorMod(block, queues.size());
    }
}
