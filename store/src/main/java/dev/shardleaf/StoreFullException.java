package dev.shardleaf;

/** A write needed a page, and the memory cap has none left. No row is lost, and reads and removals still work. */
public final class StoreFullException extends ShardleafException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message. */
    public StoreFullException(String message) {
        super(message);
    }
}
