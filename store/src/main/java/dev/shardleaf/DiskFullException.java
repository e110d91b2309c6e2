package dev.shardleaf;

import org.jspecify.annotations.Nullable;

/**
 * The disk has no room, beyond what the store keeps free to write its rows anew. No acknowledged write is lost, reads go on, and writes
 * work again once there is room.
 */
public final class DiskFullException extends StorageException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message and what led to it. */
    public DiskFullException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
