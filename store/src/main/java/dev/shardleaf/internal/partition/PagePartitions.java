package dev.shardleaf.internal.partition;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the partition that a page belongs to. Thread-safe. */
public final class PagePartitions {
    private final Map<Integer, LocalPartition> byOwnerId = new ConcurrentHashMap<>();

    /**
     * Returns the partition whose current rows have this owner, as from {@link PagePool#ownerOf}, or null: a bulk load, or
     * rows that a transfer has set aside, have owners too. It is only a hint, until the partition is pinned.
     */
    public @Nullable LocalPartition ofOwner(int ownerId) {
        return byOwnerId.get(ownerId);
    }

    void add(PartitionData data, LocalPartition partition) {
        byOwnerId.put(data.owner.id(), partition);
        if (!partition.table().isOpen()) { // No one would come to remove it.
            remove(data);
        }
    }

    void remove(PartitionData data) {
        byOwnerId.remove(data.owner.id());
    }
}
