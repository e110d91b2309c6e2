package dev.shardleaf.internal.versions;

import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.core.internal.Index;
import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.PageHeader;
import dev.shardleaf.core.internal.PageOwner;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.hashindex.internal.HashTable;

/**
 * The keys that have changed since a snapshot opened and before the next did, each with one {@link Version}. They are
 * rows like any others, with an index like their table's. Guarded by its history's lock.
 */
final class Layer implements IndexedRows {
    static final RowBuffer NO_QUEUE = new RowBuffer();

    /** The number of the newest snapshot when the layer began. That one and all older ones need it. */
    final long snapshot;

    final RowHeap heap;
    final Index index;

    /** Versions that have yet to be stored, oldest first, so that they are stored in batches. They follow the stored ones. */
    RowBuffer queue = NO_QUEUE;

    /** Until there is a patch, a key that is here needs nothing more. */
    boolean hasPatches;

    /** Whether all of it is in the layer below. */
    boolean isMoved;

    private final PageOwner owner;
    private int countedPages;

    Layer(long snapshot, PagePool pool, KeyOrder order) {
        this.snapshot = snapshot;
        this.owner = new PageOwner(pool, PageHeader.OLD_VERSIONS);
        this.heap = new RowHeap(owner, 1);
        this.index = order == KeyOrder.HASH ? new HashTable(owner, heap.reader()) : new Tree(owner);
    }

    /** Returns how many pages the layer has gained since the last call. */
    int countNewPages() {
        int before = countedPages;
        countedPages = owner.pagesInUse();
        return countedPages - before;
    }

    @Override
    public Index index() {
        return index;
    }

    @Override
    public RowHeap heap() {
        return heap;
    }

    @Override
    public PageOwner owner() {
        return owner;
    }

    @Override
    public void freePages() {
        owner.releaseAll();
    }
}
