package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.versions.Generation;

/** What a snapshot or a transaction adds to a read. A table's own reads have none. */
public interface Overlay {
    /** Returns the generation of a partition's rows that is to be read, or throws if there is none. */
    Generation rowsOf(LocalPartition partition);

    /**
     * Turns what a lookup found in that generation into the overlay's answer, and returns whether that is a row. Expiry is
     * judged here, by the overlay's own time. The caller is inside the read gate.
     *
     * @param found ends with the key's row at {@code row}, or just before {@code row} if the key has none. If this returns true,
     *     the answer is at {@code row}.
     */
    boolean apply(LocalPartition partition, RowList keys, int key, RowBuffer found, int row);
}
