package dev.shardleaf;

import org.jspecify.annotations.Nullable;

/**
 * A store's directory could not be read or written. A write that throws this is not acknowledged: it was nearly always
 * refused before it changed anything, but it may show in memory, and may survive.
 */
public class StorageException extends ShardleafException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message and what led to it. */
    public StorageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
