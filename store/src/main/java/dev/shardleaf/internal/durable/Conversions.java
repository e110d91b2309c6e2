package dev.shardleaf.internal.durable;

import dev.shardleaf.DamagedStoreException;
import dev.shardleaf.DirectoryInUseException;
import dev.shardleaf.DiskFullException;
import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.durability.internal.StoredState;
import dev.shardleaf.durability.internal.disk.DiskException;

/** Translates between the store's terms and those of its directory. */
final class Conversions {
    private Conversions() {}

    static StoredState stored(PartitionState state) {
        return switch (state) {
            case OWNING -> StoredState.OWNING;
            case BACKUP -> StoredState.BACKUP;
            case RENTING -> StoredState.RENTING;
            case EVICTED -> StoredState.EVICTED;
            case MOVING -> throw new AssertionError("An incomplete copy has no stored state.");
        };
    }

    static PartitionState live(StoredState state) {
        return PartitionState.valueOf(state.name());
    }

    static StorageException failure(DiskException e) {
        String message = String.valueOf(e.getMessage());
        return switch (e.kind()) {
            case FULL -> new DiskFullException(message, e.getCause());
            case IN_USE -> new DirectoryInUseException(message);
            case DAMAGED ->
                new DamagedStoreException(
                        message
                                + " Nothing was changed. Restore a backup, or salvage what is readable to a new directory.",
                        e.file(),
                        e.offset());
            case LOST, OTHER -> new StorageException(message, e.getCause());
        };
    }

    /** Runs an action, and has what it throws translated. */
    static void onDisk(Runnable action) {
        try {
            action.run();
        } catch (DiskException e) {
            throw failure(e);
        }
    }
}
