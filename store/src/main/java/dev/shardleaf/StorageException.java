package dev.shardleaf;

import org.jspecify.annotations.Nullable;

/**
 * A store's directory could not be read or written. A write that throws this is not acknowledged. It has changed
 * nothing, unless the sync that it waited for has failed: then it shows in memory, and may survive.
 */
public class StorageException extends ShardleafException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message and what led to it. */
    public StorageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
