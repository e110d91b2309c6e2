package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.internal.versions.Generation;
import dev.shardleaf.internal.versions.IndexedRows;
import java.util.concurrent.locks.ReentrantLock;

/** One partition's rows and their index, on pages of their own. Clearing a partition swaps this for an empty one. */
public final class PartitionData extends IndexedRows {
    public final Generation generation;

    /** See {@link IndexCompactor#shapeLock}. */
    public final ReentrantLock shapeLock;

    /** The partition's count of changes when waiting to compact it last gained nothing. */
    public volatile long waitedInVainAt = -1;

    /** The partition's count of changes when its index was last packed. */
    public volatile long packedAt;

    public PartitionData(RawTable table) {
        super(new PageOwner(table.pool()), table.definition().options().fillFactor(), table.order());
        owner.setMakesRoom(false); // Its writers let go of the index first.
        this.shapeLock = index.newCompactor().shapeLock();
        this.generation = new Generation(table.history(), this);
    }

    /** Frees every page, now or once no snapshot reads them. No writer may be at work. */
    public void release() {
        generation.discard();
    }

    /** Checks that entries and rows match one to one, and returns the number of pages. No writer may be at work. */
    public long verify(RawTable table, int partition) {
        return verifyPages(row -> !table.placer().canPlaceKeys() || table.partitionOf(row, 0) == partition);
    }
}
