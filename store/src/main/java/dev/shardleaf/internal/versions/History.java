package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.index.IndexCursor;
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
@SuppressWarnings("LockNotBeforeTry")
public final class History implements Keepers.Keeper {
    /** A hold on the lock, which closing lets go of. */
    interface Hold extends AutoCloseable {
        @Override
        void close();
    }

    // Between writes a queue may hold an eighth of what its layer does, within bounds for the whole table. So a short
    // transaction's layer never needs a page, and in a large one each leaf takes many keys at once.
    private static final int PARTS_OF_LAYER = 8;
    private static final int MIN_QUEUED_BYTES = 32 << 10;
    private static final int MAX_QUEUED_BYTES = 4 << 20;

    /** A scan goes through a table's queues for each window, so it has them stored if they have more rows than this. */
    private static final int SCANNED_ROWS = 128;

    /** Only the newest layers, this many, keep versions queued on the heap between writes. */
    private static final int QUEUEING_LAYERS = 4;

    /** During a write, a queue may pass its limit by this much before it is stored. */
    private static final int STEP_BYTES = 128 << 10;

    /** With no page free, a queue may pass its limit by this much. It is stored after the write, when room can be made. */
    private static final int OVERFLOW_BYTES = 4 << 20;

    private final TableHistory table;
    private final Snapshots snapshots;

    /** No snapshot up to this number reads these partitions' rows. */
    private final long floor;

    private final int minQueuedBytes;
    private final int maxQueuedBytes;

    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    private final Hold readHold = lock.readLock()::unlock;
    private final Hold writeHold = lock.writeLock()::unlock;

    // Guarded by the lock.
    private final List<Layer> layers = new ArrayList<>();
    private final VersionEncoder encoder = new VersionEncoder();

    /** Replaces {@link #STEP_BYTES}, and doubles after each failure to store a queue, so that not every save tries again. */
    private int stepBytes = STEP_BYTES;

    /** The number of the top layer, or 0. */
    private volatile long newestLayer;

    History(TableHistory table, long floor) {
        this.table = table;
        this.snapshots = table.snapshots();
        this.floor = floor;
        this.minQueuedBytes = MIN_QUEUED_BYTES / table.histories;
        this.maxQueuedBytes = MAX_QUEUED_BYTES / table.histories;
    }

    /** Returns whether any version may have been saved since this snapshot opened. */
    boolean hasChangesSince(long snapshot) {
        return newestLayer >= snapshot;
    }

    /** Keeps writers from saving, and so from starting a change, until the result is closed. */
    Hold reading() {
        lock.readLock().lock();
        return readHold;
    }

    /** Returns the layers from a snapshot's number up, oldest first. The caller is {@link #reading}. */
    List<Layer> layersSince(long snapshot) {
        int first = layers.size();
        while (first > 0 && layers.get(first - 1).snapshot >= snapshot) {
            first--;
        }
        return first == 0 ? layers : layers.subList(first, layers.size());
    }

    /** Saves a key's old version in the layer of the newest snapshot. The arguments are those of {@link VersionEncoder#enqueue}. */
    void save(RowReader rows, long link, @Nullable RowList next, int row) {
        boolean overflows;
        try (Hold hold = writing()) {
            Layer top = topLayer();
            if (top == null) {
                return;
            }
            encoder.enqueue(rows, link, next, row, top.queue);
            long excessBytes = excessBytes(top);
            if (excessBytes > 0) {
                snapshots.unflushed.add(this);
            }
            if (excessBytes < stepBytes) {
                return;
            }
            overflows = !storeDueQueues() && excessBytes(top) > OVERFLOW_BYTES;
        }
        while (overflows && !flush()) {
            snapshots.failOldestUnlessFlushed(this);
        }
        snapshots.keepWithinShare();
    }

    /** Stores the queues that are too long, and returns false if it ran out of pages. */
    boolean flush() {
        try (Hold hold = writing()) {
            return storeDueQueues();
        }
    }

    /** Stores the queues that would slow a scan, if it can without waiting for the write gate. */
    void flushForScan() {
        Gate gate = snapshots.pool.writeGate();
        if (!gate.enterIfOpen()) {
            return;
        }
        try (Hold hold = writing()) {
            for (Layer layer : layers) {
                if (slowsScan(layer)) {
                    storeQueue(layer);
                }
            }
        } finally {
            try {
                snapshots.keepWithinShare();
            } finally {
                gate.leave();
            }
        }
    }

    boolean slowsScan(Layer layer) {
        return layer.queue.rows().size() > SCANNED_ROWS / table.histories;
    }

    /** Frees the layers that are older than every open snapshot. */
    @Override
    public void dropUnneeded() {
        try (Hold hold = writing()) {
            while (!layers.isEmpty() && !snapshots.isAnyOpen(floor, layers.get(0).snapshot)) {
                remove(0);
            }
        }
    }

    /**
     * Folds each layer whose snapshot has closed into the one below, which leaves one version of a key where there were
     * two. If pages run out, the layers stay apart, and readers get the same answers.
     */
    @Override
    public void fold() {
        try (Hold hold = writing()) {
            for (int newer = layers.size() - 1; newer > 0; newer = Math.min(newer, layers.size()) - 1) {
                if (!snapshots.isAnyOpen(layers.get(newer - 1).snapshot, layers.get(newer).snapshot)) {
                    fold(layers.get(newer));
                }
            }
        }
    }

    /** Returns the number of pages. No writer may be at work. */
    long verify() {
        return layers.stream()
                .mapToLong(layer -> layer.verifyPages(row -> true))
                .sum();
    }

    private Hold writing() {
        lock.writeLock().lock();
        return writeHold;
    }

    private long queueLimit(Layer layer) {
        long share = Math.min(maxQueuedBytes, layer.storedBytes() / PARTS_OF_LAYER);
        return Math.max(minQueuedBytes, share);
    }

    /** Returns by how much a layer's queue is too long, which is not positive if it may stay. */
    private long excessBytes(Layer layer) {
        return layer.queuedBytes() - queueLimit(layer);
    }

    /** Returns the layer for the newest snapshot, or null if none reads these rows. While a writer is at work, snapshots only close. */
    private @Nullable Layer topLayer() {
        for (long newest; (newest = snapshots.newest) > floor; ) {
            if (newestLayer >= newest) {
                return layers.get(layers.size() - 1);
            }
            Keepers.Listing listing = snapshots.keepers.add(newest, this);
            if (snapshots.newest == newest) {
                addLayer(listing);
            } else {
                snapshots.keepers.remove(listing);
            }
        }
        return null;
    }

    private void addLayer(Keepers.Listing listing) {
        layers.add(new Layer(listing, snapshots.pool, table.order));
        newestLayer = listing.lastSnapshot();
        if (layers.size() > QUEUEING_LAYERS) {
            snapshots.unflushed.add(this);
        }
    }

    private boolean storeDueQueues() {
        for (int i = 0; i < layers.size(); i++) {
            Layer layer = layers.get(i);
            boolean due = excessBytes(layer) > 0 || i < layers.size() - QUEUEING_LAYERS;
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
        int keptBytes = isTop ? (int) (4 * queueLimit(layer)) + 2 * STEP_BYTES : 0;
        if (layer.queuedBytes() == 0) {
            layer.queue.clearAndShrink(keptBytes);
            return true;
        }
        LayerWriter writer = LayerWriter.POOL.borrow();
        boolean stored = writer.storeQueue(layer, keptBytes);
        LayerWriter.POOL.giveBack(writer);
        snapshots.pages.addAndGet(layer.countNewPages());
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
            snapshots.pages.addAndGet(older.countNewPages() + newer.countNewPages());
            if (newer.isMoved) {
                remove(position);
            } else if (!moved) {
                break;
            } else if (cursor.isEmpty()) {
                cursor = newer.index.cursor();
                firstPass = false;
            } else if (firstPass) {
                letOthersIn();
            }
        }
        LayerWriter.POOL.giveBack(writer);
    }

    private void letOthersIn() {
        if (lock.hasQueuedThreads()) {
            lock.writeLock().unlock();
            LockSupport.parkNanos(1);
            lock.writeLock().lock();
        }
    }

    private void remove(int position) {
        Layer layer = layers.remove(position);
        snapshots.keepers.remove(layer.listing);
        layer.freePages();
        snapshots.pages.addAndGet(layer.countNewPages());
        newestLayer = layers.isEmpty() ? 0 : layers.get(layers.size() - 1).snapshot;
        if (layers.isEmpty()) {
            snapshots.unflushed.remove(this);
        }
    }
}
