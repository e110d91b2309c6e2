package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.raw.HeldPartition;

/** What a load needs of one held partition's index. It works from the settled records, and reads few rows or none. */
interface IndexMerge {
    /** Takes the heap of the load's rows, and the runs that are to hold their settled records. */
    static IndexMerge of(HeldPartition partition, RowHeap loaded, Run added, Run replacing) {
        return partition.index().order() == KeyOrder.HASH
                ? new HashMerge(partition, loaded, added, replacing)
                : new TreeMerge(partition.index(), added, replacing);
    }

    boolean isEmpty();

    /** Returns whether two of the load's rows, whose records have equal keys, have equal keys themselves. */
    boolean haveSameKey(long link, long otherLink);

    /** Returns the link that the partition has for a record's row's key, or {@code Link.NONE}. */
    long find(RowList records, int record, Scratch scratch);

    /** Takes the pages that {@link #apply} will need, if they can be known. Readers see no change. */
    default void prepare() {}

    void apply(Scratch scratch);

    /** Takes back as much as was prepared and applied. It needs no page. */
    void undo(Scratch scratch);
}
