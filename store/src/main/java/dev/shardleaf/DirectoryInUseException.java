package dev.shardleaf;

/**
 * Another store, in this process or another, has the directory open. Its lock is released when that store is closed or
 * its process ends.
 */
public final class DirectoryInUseException extends StorageException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message. */
    public DirectoryInUseException(String message) {
        super(message, null);
    }
}
