package dev.shardleaf.internal.raw;

import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.core.internal.Damage;
import dev.shardleaf.core.internal.Index;
import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.PageOwner;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowReader;
import dev.shardleaf.hashindex.internal.HashTable;
import java.util.concurrent.locks.ReentrantLock;

/** One partition's rows and their index, on pages of their own. Clearing a partition swaps this for an empty one. */
final class PartitionData {
    final PageOwner owner;
    final RowHeap heap;
    final RowReader reader;
    final Index index;

    /** See {@link IndexCompactor#shapeLock}. */
    final ReentrantLock shapeLock;

    /** The partition's position when compaction last went over the index for want of a page. */
    long packedAtPosition;

    /** See {@link LocalPartition#markStuck}. */
    volatile long stuckAtPosition = -1;

    PartitionData(RawTable table) {
        this.owner = new PageOwner(table.pool());
        this.heap = new RowHeap(owner, table.definition().options().fillFactor());
        this.reader = heap.reader();
        this.index = table.order() == KeyOrder.HASH ? new HashTable(owner, reader) : new Tree(owner);
        this.shapeLock = index.newCompactor().shapeLock();
    }

    /** Frees every page. No writer may be at work. */
    void release() {
        index.abandon();
        owner.releaseAll();
    }

    /** Checks that entries and rows match one to one, and returns the number of pages. No writer may be at work. */
    long verify(RawTable table, int partition) {
        RowHeap.Census census = heap.verify();
        RowBuffer row = new RowBuffer();
        long pages = census.pages()
                + index.verify((key, link) -> {
                    row.clear();
                    Damage.check(reader.read(link, row), "an entry links to no row", link);
                    Damage.check(
                            row.compareKey(0, key, 0, key.length) == 0, "an entry links to another key's row", link);
                    Damage.check(
                            !table.canPlaceKeys() || table.partitionOf(row, 0) == partition,
                            "a row is in the wrong partition",
                            link);
                });
        Damage.check(census.rows() == index.size(), "rows that have no entry", census.rows() - index.size());
        owner.verify(pages);
        return pages;
    }
}
