package dev.shardleaf;

import org.jspecify.annotations.Nullable;

/**
 * A store's directory could not be read or written. A write that throws this has changed nothing, unless the sync that
 * it waited for has failed. In that case the write is visible in memory, and may or may not survive. A bulk load or a
 * received partition is taken out of memory again, but may also survive. A failed sync is never retried: every write is
 * refused until the store is opened again.
 *
 * <p>If an open store's directory or one of its files is deleted, moved or truncated, writes and {@link Store#close}
 * throw this. A synced write notices at once that its log is gone, and anything else is noticed within half a second.
 * Reads continue, so the rows can be copied to a new store.
 */
public class StorageException extends ShardleafException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message and what led to it. */
    public StorageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
