package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One set of a partition's rows, with their index. A clear, a drop or a transfer gives the partition a new generation, and the old
 * one stays for as long as a snapshot reads it. Writers announce each change here first, so that its old version is saved.
 * Thread-safe.
 */
public final class Generation {
    private static final long NEVER = Long.MAX_VALUE;

    private final TableHistory table;
    private final Snapshots snapshots;
    private final IndexedRows pages;

    /** Only snapshots with greater numbers read these rows. */
    private volatile long readableAfter = NEVER;

    /** The snapshots up to this number have lost rows to {@link #beforeEviction}. */
    private volatile long lostUpTo;

    private volatile @Nullable History history;
    private volatile @Nullable PartitionTimeline timeline;

    // Guarded by this. The rows are freed once they are discarded and no era of the timeline refers to them.
    private int eras;
    private boolean discarded;

    public Generation(TableHistory table, IndexedRows pages) {
        this.table = table;
        this.snapshots = table.snapshots();
        this.pages = pages;
    }

    public Index index() {
        return pages.index;
    }

    public RowReader rows() {
        return pages.reader;
    }

    /** Returns whether an open snapshot may read these rows. A false answer holds until the caller leaves the write gate. */
    public boolean isSeen() {
        return snapshots.newest > readableAfter;
    }

    /**
     * Saves the old version of a key that is about to become the given row or removal. The caller keeps other writers from the
     * key, and holds no latch. It throws no exception: if the version cannot be saved, the snapshots fail.
     *
     * @param link the key's current row, or {@link Link#NONE}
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

    /**
     * Like {@link #beforeChange}, for a row that a full store evicts. Saving that row would free nothing, so the open snapshots
     * lose it instead. It is saved only if the key has an old version already: that may be a patch, which needs this row, or say
     * that the key was absent, so that nothing is lost. The caller is inside the write gate.
     */
    public void beforeEviction(long link, RowList keys, int row) {
        if (!isSeen() || link == Link.NONE) {
            return;
        }
        try (HistoryReader reader = HistoryReader.borrow()) {
            if (reader.hasVersion(history, 0, keys, row)) {
                save(link, null, 0);
            } else {
                long lastSnapshot = snapshots.lastNumber; // The same for all who are inside the gate.
                table.lostKeys().add(keys, row, lastSnapshot);
                lostUpTo = lastSnapshot;
            }
        } catch (Throwable e) {
            snapshots.failAll(e);
        }
    }

    /** Returns whether the snapshot has lost any row here. Ask after reading: a loss is recorded before its row goes. */
    public boolean hasLostRows(Viewpoint viewpoint) {
        return lostUpTo >= viewpoint.number;
    }

    /** Like {@link #hasLostRows}, for one key. It may also be true of a key that was not lost. */
    public boolean mayHaveLost(Viewpoint viewpoint, RowList keys, int key) {
        return hasLostRows(viewpoint) && table.lostKeys().mayContain(keys, key, viewpoint.number);
    }

    /** Frees the rows, now or when the last snapshot that reads them closes. No writer may be at work on them. */
    public void discard() {
        synchronized (this) {
            if (eras == 0) {
                pages.freePages();
                return;
            }
            discarded = true;
            snapshots.discarded.add(this);
            snapshots.pages.addAndGet(pages.owner.pagesInUse());
        }
        snapshots.keepWithinShare();
    }

    /** Returns the history, or null if it has no change since the snapshot. Ask after reading the current rows. */
    public @Nullable History historySince(Viewpoint viewpoint) {
        History changes = history;
        return changes != null && changes.hasChangesSince(viewpoint.number) ? changes : null;
    }

    void becomeReadable(PartitionTimeline partition, long lastSnapshot) {
        timeline = partition;
        readableAfter = Math.min(readableAfter, lastSnapshot);
    }

    synchronized void retain() {
        eras++;
    }

    synchronized void release() {
        if (--eras == 0 && discarded) {
            snapshots.pages.addAndGet(-pages.owner.pagesInUse());
            snapshots.discarded.remove(this);
            pages.freePages();
        }
    }

    long verify() {
        return pages.verifyPages(row -> true);
    }

    private void save(long link, @Nullable RowList next, int row) {
        try {
            History changes = history;
            (changes != null ? changes : chooseHistory()).save(pages.reader, link, next, row);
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
