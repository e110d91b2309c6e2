package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.Damage;
import dev.shardleaf.core.internal.IndexCursor;
import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.core.internal.ScratchPool;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * The old versions of some partitions of one table, as a stack of {@link Layer}s. A snapshot needs those from its own
 * number up. Thread-safe.
 */
public final class History {
    private static final int QUEUE_ROWS = 1024;
    private static final int QUEUE_BYTES = 128 << 10;

    /** A queue that finds no page waits for the end of its write, which can make room, unless it grows past this. */
    private static final int MAX_QUEUE_BYTES = 4 << 20;

    private static final ScratchPool<RowBuffer> QUEUES = new ScratchPool<>(RowBuffer::new);

    private final Snapshots snapshots;
    private final KeyOrder order;

    /** No snapshot up to this number reads these partitions' rows. */
    private final long floor;

    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();

    // Guarded by the lock.
    private final List<Layer> layers = new ArrayList<>();
    private final VersionEncoder encoder = new VersionEncoder();
    private final RowBuffer oldRow = new RowBuffer();
    private boolean awaitsFlush;
    private int patience = 1;

    /** The number of the top layer, or 0. */
    private volatile long newestLayer;

    History(Snapshots snapshots, KeyOrder order, long floor) {
        this.snapshots = snapshots;
        this.order = order;
        this.floor = floor;
    }

    /** Returns false if no change that the caller has seen came after this snapshot. */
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

    /** Saves the way back from a change of the row at {@code link}, if any, into another or, for null, into none. */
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
            RowBuffer queue = queueFor(newest);
            encode(rows, link, next, row, queue);
            if (queue.size() < patience * QUEUE_ROWS && queue.bytes() < patience * QUEUE_BYTES) {
                return;
            }
            overflows = !storeQueues() && queue.bytes() > MAX_QUEUE_BYTES;
        } finally {
            lock.writeLock().unlock();
        }
        while (overflows && !flush()) {
            snapshots.failOldestForLackOfRoom();
        }
        snapshots.keepWithinShare();
    }

    /** Stores what is queued, and returns false if some is left, for want of a page. */
    boolean flush() {
        lock.writeLock().lock();
        try {
            return storeQueues();
        } finally {
            lock.writeLock().unlock();
        }
    }

    /** Like {@link #flush}, for the one who has taken this history off the list of those that await it. */
    boolean flushAsListed() {
        lock.writeLock().lock();
        try {
            awaitsFlush = false;
            return storeQueues();
        } finally {
            lock.writeLock().unlock();
        }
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
     * two. Layers that find no page for that stay as they are, which is just as correct.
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

    private RowBuffer queueFor(long newest) {
        if (newestLayer < newest) {
            layers.add(new Layer(newest, snapshots.pool(), order));
            newestLayer = newest;
        }
        Layer top = layers.get(layers.size() - 1);
        if (top.queue == Layer.NO_QUEUE) {
            top.queue = QUEUES.borrow();
        }
        if (!awaitsFlush) {
            snapshots.flushLater(this);
            awaitsFlush = true;
        }
        return top.queue;
    }

    private void encode(RowReader rows, long link, @Nullable RowList next, int row, RowBuffer queue) {
        if (link == Link.NONE) {
            encoder.addAbsent(Objects.requireNonNull(next), row, queue);
            return;
        }
        Damage.check(rows.read(link, oldRow), "an entry links to no row", link);
        if (next == null) {
            encoder.addWhole(oldRow, 0, queue);
        } else {
            encoder.addChange(oldRow, next, row, queue);
        }
        oldRow.clearAndShrink(QUEUE_BYTES);
    }

    private boolean storeQueues() {
        for (int i = 0; i < layers.size(); i++) {
            Layer layer = layers.get(i);
            if (layer.queue != Layer.NO_QUEUE && !storeQueue(layer)) {
                patience = Math.min(2 * patience, 2 * MAX_QUEUE_BYTES / QUEUE_BYTES);
                return false;
            }
        }
        patience = 1;
        return true;
    }

    private boolean storeQueue(Layer layer) {
        LayerWriter writer = LayerWriter.POOL.borrow();
        boolean stored = writer.storeQueue(layer);
        LayerWriter.POOL.giveBack(writer);
        snapshots.countPages(layer.countNewPages());
        if (stored) {
            layer.queue.clearAndShrink(4 * QUEUE_BYTES);
            QUEUES.giveBack(layer.queue);
            layer.queue = Layer.NO_QUEUE;
        }
        return stored;
    }

    /** Lets others in between two slices, but for one pass only, since writers may add to the layer as fast as it goes. */
    private void fold(Layer newer) {
        LayerWriter writer = LayerWriter.POOL.borrow();
        IndexCursor cursor = newer.index.cursor();
        boolean firstPass = true;
        for (int position; (position = layers.indexOf(newer)) > 0 && storeQueues(); ) {
            Layer older = layers.get(position - 1);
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
