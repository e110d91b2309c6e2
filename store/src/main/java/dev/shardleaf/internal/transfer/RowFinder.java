package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.PartitionData;

/** Looks keys up one at a time, in rows that no writer is changing. */
final class RowFinder {
    private final PartitionData data;
    private final IndexAccess access;

    RowFinder(PartitionData data) {
        this.data = data;
        access = data.index.newAccess();
    }

    /** Appends the row that a key has, or else its removal. */
    void read(RowList keys, int key, RowBuffer out) {
        long link = access.find(data.index, keys.array(), keys.keyOffset(key), keys.keyLength(key), null);
        if (!data.reader.read(link, out)) {
            out.addRemoval(keys, key);
        }
    }
}
