package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.lineage.Lineage;

/**
 * Takes what happens to the partitions that are being supplied, in each partition's order. A table is given by its index
 * in the transfer's list. Writers call it with the partition locked, so it must not wait, throw or use the store. They hold its monitor, so it hears nothing from an {@link Outlet} that was closed before it last let go of that.
 */
public interface ChangeSink {
    /** Takes a put or a removal, as a row of a list that is valid during the call. */
    void changed(int table, int partition, long position, RowList rows, int row);

    void cleared(int table, int partition, long position);

    /** The partition has a position that came with no change: it is itself a backup, or has been promoted. */
    void reached(int table, int partition, long position);

    /** The partition has this lineage from the next position on. */
    void branched(int table, int partition, Lineage lineage);

    /** The ids generated for the partition have a new bound. It comes before the rows that have those ids. */
    void idsUsed(int table, int partition, long position, long bound);

    /** The partition's changes until {@link #commitEnds} belong to one commit, which may span tables. */
    void commitBegins(int table, int partition, long commitId);

    void commitEnds(int table, int partition);

    /** The table has another definition. This comes once for each of its partitions, while no writer is at work. */
    void redefined();

    /** The partition takes no more writes. */
    void sealed(int table, int partition, long position, long rows, long digest);

    /** The partition is gone, or cannot be supplied. The others go on. */
    void failed(int partition, String reason);

    /** A change was missed, or a table is gone, so the supply cannot go on. */
    void lost(Throwable cause);
}
