package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.LatestRows;

/**
 * The keys that have changed since a snapshot opened and before the next did, each with one {@link Version}. They are
 * rows like any others, with an index like their table's. Guarded by its history's lock.
 */
final class Layer extends IndexedRows {
    /** Even the shortest version takes about this much of the heap, to be found and sorted. */
    private static final int MIN_QUEUED_ROW_BYTES = 64;

    /** The number of the newest snapshot when the layer began. That one and all older ones need it. */
    final long snapshot;

    final Keepers.Listing listing;

    /** Versions that wait on the heap, to be stored as one batch. A key's last one counts, and is newer than its stored one. */
    final LatestRows queue = new LatestRows();

    /** Whether any stored version is a patch. Only a patch must be rewritten when its key changes again. */
    boolean hasPatches;

    /** Whether all of its versions have been moved to the layer below. */
    boolean isMoved;

    private int countedPages;

    Layer(Keepers.Listing listing, PagePool pool, KeyOrder order) {
        super(new PageOwner(pool, PageHeader.OLD_VERSIONS), 1, order);
        this.snapshot = listing.lastSnapshot();
        this.listing = listing;
    }

    int queuedBytes() {
        return Math.max(queue.rows().bytes(), queue.rows().size() * MIN_QUEUED_ROW_BYTES);
    }

    long storedBytes() {
        return (long) countedPages * owner.pool().pageSize();
    }

    /** Returns how many pages the layer has gained since the last call. */
    int countNewPages() {
        int before = countedPages;
        countedPages = owner.pagesInUse();
        return countedPages - before;
    }
}
