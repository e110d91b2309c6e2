package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Gate;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * The old versions of some partitions of one table, as a stack of {@link Layer}s. A snapshot needs those from its own
 * number up. Thread-safe.
 */
public final class History {
    /** Only the newest layers, this many, keep versions queued on the heap between writes. */
    private static final int QUEUEING_LAYERS = 4;

    /** During a write, a queue may pass its limit by this much before it is stored. */
    private static final int STEP_BYTES = 128 << 10;

    /** With no page free, a queue may pass its limit by this much. It is stored after the write, when room can be made. */
    private static final int OVERFLOW_BYTES = 4 << 20;

    private final Snapshots snapshots;
    private final KeyOrder order;

    private final QueueLimits limits;

    /** No snapshot up to this number reads these partitions' rows. */
    private final long floor;

    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();

    // Guarded by the lock.
    private final List<Layer> layers = new ArrayList<>();
    private final QueueWriter queueWriter = new QueueWriter();
    private boolean awaitsFlush;

    /** Replaces {@link #STEP_BYTES}, and doubles after each failure to store a queue, so that not every save tries again. */
    private int stepBytes = STEP_BYTES;

    /** The number of the top layer, or 0. */
    private volatile long newestLayer;

    History(Snapshots snapshots, KeyOrder order, QueueLimits limits, long floor) {
        this.snapshots = snapshots;
        this.order = order;
        this.limits = limits;
        this.floor = floor;
    }

    /** Returns whether any version may have been saved since this snapshot opened. */
    boolean hasChangesSince(long snapshot) {
        return newestLayer >= snapshot;
    }

    /** Keeps writers from saving, and so from starting a change, until {@link #endRead}. Returns the layers, oldest first. */
    @SuppressWarnings("LockNotBeforeTry")
    List<Layer> beginRead() {
        lock.readLock().lock();
        return layers;
    }

    void endRead() {
        lock.readLock().unlock();
    }

    /** Saves a key's old version in the layer of the newest snapshot. The arguments are those of {@link QueueWriter#add}. */
    void save(RowReader rows, long link, @Nullable RowList next, int row) {
        boolean overflows;
        lock.writeLock().lock();
        try {
            if (layers.isEmpty()) {
                snapshots.histories().add(this); // First, so that a snapshot that closes after the next line finds us.
            }
            long newest = snapshots.newest();
            if (newest <= floor) {
                unlistIfEmpty();
                return;
            }
            Layer top = layerFor(newest);
            queueWriter.add(top, rows, link, next, row);
            long excessBytes = limits.excessBytes(top);
            if (excessBytes > 0) {
                flushLater();
            }
            if (excessBytes < stepBytes) {
                return;
            }
            overflows = !storeDueQueues() && limits.excessBytes(top) > OVERFLOW_BYTES;
        } finally {
            lock.writeLock().unlock();
        }
        while (overflows && !flush()) {
            snapshots.failOldestUnlessFlushed(this);
        }
        snapshots.keepWithinShare();
    }

    /** Stores the queues that are too long, and returns false if it ran out of pages. */
    boolean flush() {
        lock.writeLock().lock();
        try {
            return storeDueQueues();
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Like {@link #flush}, for a caller who has taken this history off the queue of {@link Snapshots#flushLater}. */
    boolean flushAsListed() {
        lock.writeLock().lock();
        try {
            awaitsFlush = false;
            return storeDueQueues();
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Stores the queues that would slow a scan, if it can without waiting for the write gate. */
    void flushForScan() {
        Gate gate = snapshots.pool().writeGate();
        if (!gate.enterIfOpen()) {
            return;
        }
        lock.writeLock().lock();
        try {
            for (Layer layer : layers) {
                if (slowsScan(layer)) {
                    storeQueue(layer);
                }
            }
        } finally {
            lock.writeLock().unlock();
            try {
                snapshots.keepWithinShare();
            } finally {
                gate.leave();
            }
        }
    }

    boolean slowsScan(Layer layer) {
        return limits.slowsScan(layer);
    }

    /** Frees the layers that are older than every open snapshot. */
    void dropUnneeded() {
        lock.writeLock().lock();
        try {
            while (!layers.isEmpty() && !snapshots.isAnyOpen(floor, layers.get(0).snapshot)) {
                remove(0);
            }
        } finally {
            lock.writeLock().unlock();
        }
    }

    /**
     * Folds each layer whose snapshot has closed into the one below, which leaves one version of a key where there were
     * two. If pages run out, the layers stay apart, and readers get the same answers.
     */
    void fold() {
        lock.writeLock().lock();
        try {
            for (int newer = layers.size() - 1; newer > 0; newer = Math.min(newer, layers.size()) - 1) {
                if (!snapshots.isAnyOpen(layers.get(newer - 1).snapshot, layers.get(newer).snapshot)) {
                    fold(layers.get(newer));
                }
            }
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Returns the number of pages. No writer may be at work. */
    long verify() {
        return layers.stream()
                .mapToLong(layer -> layer.verifyPages(row -> true))
                .sum();
    }

    private Layer layerFor(long newest) {
        if (newestLayer < newest) {
            layers.add(new Layer(newest, snapshots.pool(), order));
            newestLayer = newest;
            if (layers.size() > QUEUEING_LAYERS) {
                flushLater();
            }
        }
        return layers.get(layers.size() - 1);
    }

    private void flushLater() {
        if (!awaitsFlush) {
            snapshots.flushLater(this);
            awaitsFlush = true;
        }
    }

    private boolean storeDueQueues() {
        for (int i = 0; i < layers.size(); i++) {
            Layer layer = layers.get(i);
            boolean due = limits.excessBytes(layer) > 0 || i < layers.size() - QUEUEING_LAYERS;
            if (due && !storeQueue(layer)) {
                stepBytes = Math.min(2 * stepBytes, 2 * OVERFLOW_BYTES);
                return false;
            }
        }
        stepBytes = STEP_BYTES;
        return true;
    }

    private boolean storeQueue(Layer layer) {
        boolean isTop = layer.snapshot == newestLayer;
        int keptBytes = isTop ? (int) (4 * limits.bytes(layer)) + 2 * STEP_BYTES : 0;
        if (layer.queuedBytes() == 0) {
            layer.queue.clearAndShrink(keptBytes);
            return true;
        }
        LayerWriter writer = LayerWriter.POOL.borrow();
        boolean stored = writer.storeQueue(layer, keptBytes);
        LayerWriter.POOL.giveBack(writer);
        snapshots.countPages(layer.countNewPages());
        return stored;
    }

    /**
     * Moves a layer into the one below, a slice at a time. It releases the lock between slices, but only in its first pass over the
     * layer: writers could add versions as fast as they are moved.
     */
    private void fold(Layer newer) {
        LayerWriter writer = LayerWriter.POOL.borrow();
        IndexCursor cursor = newer.index.cursor();
        boolean firstPass = true;
        for (int position; (position = layers.indexOf(newer)) > 0; ) {
            Layer older = layers.get(position - 1);
            if (!storeQueue(older) || !storeQueue(newer)) {
                break;
            }
            boolean moved = writer.moveSlice(newer, cursor, older);
            snapshots.countPages(older.countNewPages() + newer.countNewPages());
            if (newer.isMoved || !moved) {
                if (newer.isMoved) {
                    remove(position);
                }
                break;
            }
            if (cursor.isEmpty()) {
                cursor = newer.index.cursor();
                firstPass = false;
            } else if (firstPass) {
                letOthersIn();
            }
        }
        LayerWriter.POOL.giveBack(writer);
    }

    @SuppressWarnings("LockNotBeforeTry")
    private void letOthersIn() {
        if (lock.hasQueuedThreads()) {
            lock.writeLock().unlock();
            LockSupport.parkNanos(1);
            lock.writeLock().lock();
        }
    }

    private void remove(int position) {
        Layer layer = layers.remove(position);
        layer.freePages();
        snapshots.countPages(layer.countNewPages());
        newestLayer = layers.isEmpty() ? 0 : layers.get(layers.size() - 1).snapshot;
        unlistIfEmpty();
    }

    private void unlistIfEmpty() {
        if (layers.isEmpty()) {
            snapshots.histories().remove(this);
        }
    }
}
