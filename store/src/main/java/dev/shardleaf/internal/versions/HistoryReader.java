package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.LatestRows;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.freelist.internal.IndexReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks histories what has changed since a snapshot. Pooled, for one thread at a time, which is inside a gate. */
public final class HistoryReader implements AutoCloseable {
    private static final ScratchPool<HistoryReader> POOL = new ScratchPool<>(HistoryReader::new);
    private static final int KEPT_BYTES = 256 << 10;
    private static final int KEYS_PER_STEP = 32;
    private static final int MAX_KEYS_PER_LAYER = 1024;

    private final IndexReader indexes = new IndexReader();

    /** One key's versions, oldest first. */
    private final RowBuffer chain = new RowBuffer();

    private RowBuffer row = new RowBuffer();
    private RowBuffer spare = new RowBuffer();

    private HistoryReader() {}

    public static HistoryReader borrow() {
        return POOL.borrow();
    }

    /** Returns whether a key has a version in any layer from this snapshot's up, and so has been written since. */
    public boolean hasVersion(@Nullable History history, long snapshot, RowList keys, int key) {
        if (history == null) {
            return false;
        }
        try (var hold = history.reading()) {
            for (Layer layer : history.layersSince(snapshot)) {
                if (layer.queue.find(keys, key) != LatestRows.NONE || indexes.contains(layer.index, keys, key)) {
                    return true;
                }
            }
            return false;
        }
    }

    /**
     * Returns null if a key's row, as the caller has just read it, is the snapshot's too. Otherwise it returns a list that
     * holds the snapshot's row, or none, until the next call.
     */
    public @Nullable RowBuffer rewind(
            Viewpoint viewpoint, Generation generation, History history, RowList keys, int key) {
        chain.clear();
        row.clear();
        try (var hold = history.reading()) {
            if (!collectChain(history.layersSince(viewpoint.number), keys, key) && chain.size() > 0) {
                // The patches lead back from the current row. Read it again, now that no writer can add another.
                indexes.find(generation.index(), generation.rows(), keys, key, row);
            }
        }
        viewpoint.checkOpen(); // Writers save nothing for a closed or failed snapshot, so its patches might not fit.
        for (int i = chain.size() - 1; i >= 0; i--) {
            RowBuffer newer = row;
            row = spare;
            spare = newer;
            row.clear();
            Damage.check(
                    Version.restore(chain, i, newer, row),
                    "an old version does not fit its row, for snapshot",
                    viewpoint.number);
        }
        return chain.size() == 0 ? null : row;
    }

    /**
     * Appends the window's keys that have changed since the snapshot, and narrows the window if there are too many. They come
     * in any order, perhaps repeatedly, and with some keys from outside the window.
     */
    public void collectKeys(Viewpoint viewpoint, History history, KeyWindow window, RowBuffer out) {
        boolean slow = false;
        try (var hold = history.reading()) {
            for (Layer layer : history.layersSince(viewpoint.number)) {
                collectKeys(layer, window, out);
                RowList queue = layer.queue.rows();
                for (int queued = 0; queued < queue.size(); queued++) {
                    if (window.contains(queue, queued)) {
                        out.addRemoval(queue, queued);
                    }
                }
                slow |= history.slowsScan(layer);
            }
        }
        if (slow) {
            history.flushForScan();
        }
    }

    @Override
    public void close() {
        chain.clearAndShrink(KEPT_BYTES);
        row.clearAndShrink(KEPT_BYTES);
        spare.clearAndShrink(KEPT_BYTES);
        POOL.giveBack(this);
    }

    private void collectKeys(Layer layer, KeyWindow window, RowBuffer out) {
        int limit = out.size() + MAX_KEYS_PER_LAYER;
        for (IndexCursor cursor = window.cursorFor(layer.index); ; ) {
            int rows = out.size() + KEYS_PER_STEP;
            indexes.scan(layer.index, layer.reader, cursor, IndexReader.Wanted.KEYS, out, rows, Integer.MAX_VALUE);
            if (cursor.isEmpty() || window.endsBefore(out, out.size() - 1)) {
                return;
            }
            if (out.size() >= limit) {
                window.endAt(out, out.size() - 1);
                return;
            }
        }
    }

    /** Copies a key's versions up to the first that is not a patch, and returns whether there is such a one. */
    private boolean collectChain(List<Layer> layers, RowList keys, int key) {
        for (Layer layer : layers) {
            if (indexes.find(layer.index, layer.reader, keys, key, chain)
                    && !Version.isPatch(chain, chain.size() - 1)) {
                return true;
            }
            int queued = layer.queue.find(keys, key);
            if (queued != LatestRows.NONE) {
                chain.add(layer.queue.rows(), queued);
                if (!Version.isPatch(chain, chain.size() - 1)) {
                    return true;
                }
            }
        }
        return false;
    }
}
