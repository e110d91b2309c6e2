package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.row.RowList;

/**
 * Takes what happens to the partitions that are being supplied, in each partition's order. A table is given by its index
 * in the transfer's list. Writers call it with the partition locked, so it must not wait, throw or use the store.
 */
public interface ChangeSink {
    /** Takes a put or a removal, as the only row of a list that is valid during the call. */
    void changed(int table, int partition, long position, RowList row);

    void cleared(int table, int partition, long position);

    /** The partition is itself a backup, and has reached this position of its source. */
    void reached(int table, int partition, long position);

    /** The ids generated for the partition have a new bound. It comes before the rows that have those ids. */
    void idsUsed(int table, int partition, long position, long bound);

    /** The partition's changes until {@link #commitEnds} belong to one commit, which may span tables. */
    void commitBegins(int table, int partition, long commitId);

    void commitEnds(int table, int partition);

    /** The partition takes no more writes. */
    void sealed(int table, int partition, long position, long rows, long digest);

    /** A change was missed, or a partition is gone, so the supply cannot go on. */
    void lost(Throwable cause);
}
