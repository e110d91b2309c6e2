package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A partition's rows as snapshots know them: from when they are put in place until a clear, a drop or a transfer puts
 * others there, and then for as long as a snapshot reads them. Thread-safe.
 */
public final class Generation {
    private static final long NEVER = Long.MAX_VALUE;

    private final Snapshots snapshots;
    private final IndexedRows pages;
    private final Index index;
    private final RowReader rows;

    /** Only snapshots with greater numbers read these rows. */
    private volatile long readableAfter = NEVER;

    private volatile @Nullable History history;
    private volatile @Nullable PartitionTimeline timeline;

    // Guarded by this.
    private int eras;
    private boolean discarded;

    public Generation(Snapshots snapshots, IndexedRows pages) {
        this.snapshots = snapshots;
        this.pages = pages;
        this.index = pages.index();
        this.rows = pages.heap().reader();
    }

    public Index index() {
        return index;
    }

    public RowReader rows() {
        return rows;
    }

    /** Returns whether an open snapshot may read these rows. Inside the write gate, it cannot turn true. */
    public boolean isSeen() {
        return snapshots.newest() > readableAfter;
    }

    /**
     * Says that the key whose row is at {@code link}, or which has none, is about to become the given row or removal. The
     * caller keeps other writers from the key, and holds no latch. It never throws: it is the snapshots that fail.
     */
    public void beforeChange(long link, RowList next, int row) {
        if (isSeen() && (link != Link.NONE || !next.isRemoval(row))) {
            save(link, next, row);
        }
    }

    /** Like {@link #beforeChange}, for the removal of a row. */
    public void beforeRemoval(long link) {
        if (isSeen() && link != Link.NONE) {
            save(link, null, 0);
        }
    }

    /** Frees the rows, now or when the last snapshot that reads them closes. No writer may be at work on them. */
    public void discard() {
        synchronized (this) {
            if (eras == 0) {
                pages.freePages();
                return;
            }
            discarded = true;
            snapshots.discarded().add(this);
            snapshots.countPages(pages.owner().pagesInUse());
        }
        snapshots.keepWithinShare();
    }

    /** Returns the history, if it may have a change that the caller has seen and that came after the snapshot. */
    public @Nullable History historySince(Viewpoint viewpoint) {
        History changes = history;
        return changes != null && changes.hasChangesSince(viewpoint.number()) ? changes : null;
    }

    void becomeReadable(PartitionTimeline partition, long lastSnapshot) {
        timeline = partition;
        readableAfter = Math.min(readableAfter, lastSnapshot);
    }

    synchronized void hold() {
        eras++;
    }

    synchronized void letGo() {
        if (--eras == 0 && discarded) {
            snapshots.countPages(-pages.owner().pagesInUse());
            snapshots.discarded().remove(this);
            pages.freePages();
        }
    }

    long verify() {
        return pages.verifyPages(row -> true);
    }

    private void save(long link, @Nullable RowList next, int row) {
        try {
            History changes = history;
            (changes != null ? changes : chooseHistory()).save(rows, link, next, row);
        } catch (Throwable e) {
            snapshots.failAll(e);
        }
    }

    private synchronized History chooseHistory() {
        History chosen = history;
        if (chosen == null) {
            chosen = Objects.requireNonNull(timeline).historyFor(readableAfter);
            history = chosen;
        }
        return chosen;
    }
}
