package dev.shardleaf;

/** Another store, in this process or another, has the directory open. */
public final class DirectoryInUseException extends StorageException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message. */
    public DirectoryInUseException(String message) {
        super(message, null);
    }
}
