package dev.shardleaf.internal.partition;

import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowReader;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.internal.versions.Generation;
import dev.shardleaf.internal.versions.IndexedRows;
import java.util.concurrent.locks.ReentrantLock;

/** One partition's rows and their index, on pages of their own. Clearing a partition swaps this for an empty one. */
public final class PartitionData implements IndexedRows {
    public final PageOwner owner;
    public final RowHeap heap;
    public final RowReader reader;
    public final Index index;
    public final Generation generation;

    /** See {@link IndexCompactor#shapeLock}. */
    public final ReentrantLock shapeLock;

    /** The partition's position when waiting to compact it last gained nothing. */
    public volatile long waitedInVainAt = -1;

    /** The partition's position when its index was last packed. */
    public volatile long packedAt;

    public PartitionData(RawTable table) {
        this.owner = new PageOwner(table.pool());
        owner.setMakesRoom(false); // Its writers let go of the index first.
        this.heap = new RowHeap(owner, table.definition().options().fillFactor());
        this.reader = heap.reader();
        this.index = table.order() == KeyOrder.HASH ? new HashTable(owner, reader) : new Tree(owner);
        this.shapeLock = index.newCompactor().shapeLock();
        this.generation = new Generation(table.history().snapshots(), this);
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

    /** Frees every page, now or once no snapshot reads them. No writer may be at work. */
    public void release() {
        generation.discard();
    }

    @Override
    public void freePages() {
        index.abandon();
        owner.releaseAll();
    }

    /** Checks that entries and rows match one to one, and returns the number of pages. No writer may be at work. */
    public long verify(RawTable table, int partition) {
        return verifyPages(row -> !table.placer().canPlaceKeys() || table.partitionOf(row, 0) == partition);
    }
}
