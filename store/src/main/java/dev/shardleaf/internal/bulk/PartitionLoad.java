package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;

/**
 * One partition's part of a load: its rows and their stage, each on pages of its own. Thread-safe.
 *
 * @param heap holds the rows, until the partition adopts them
 */
record PartitionLoad(
        LocalPartition partition, PageOwner rowPages, RowHeap heap, PageOwner stagePages, IndexStage stage) {
    static PartitionLoad of(LocalPartition partition) {
        RawTable table = partition.table();
        PageOwner rowPages = new PageOwner(table.pool());
        PageOwner stagePages = new PageOwner(table.pool());
        RowHeap heap = new RowHeap(rowPages, table.definition().options().fillFactor());
        IndexStage stage =
                table.order() == KeyOrder.HASH ? new HashStage(stagePages, heap) : new TreeStage(stagePages, heap);
        return new PartitionLoad(partition, rowPages, heap, stagePages, stage);
    }

    /** Lets the stage take the spare pages of another owner, when the store has none. */
    void setReserve(PageOwner reserve) {
        stagePages.setReserve(reserve);
    }

    /** Frees the stage, and the rows unless they were adopted. */
    void release() {
        stagePages.releaseAll();
        rowPages.releaseAll();
    }

    /** Verifies the structures before the commit has begun, and returns their number of pages. */
    long verify() {
        RowHeap.Census census = heap.verify();
        Damage.check(census.rows() == stage.size(), "loaded rows that are not staged", census.rows() - stage.size());
        rowPages.verify(census.pages());
        stagePages.verify(stage.pageCount());
        return census.pages() + stage.pageCount();
    }
}
