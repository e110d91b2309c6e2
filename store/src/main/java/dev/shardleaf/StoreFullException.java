package dev.shardleaf;

/**
 * A write needed a page, and the store's cap or the table's bound allows no more. No row is lost, and reads and
 * removals still work.
 *
 * <p>Before it throws this, a write removes expired rows, compacts, and evicts from the tables that allow it. A
 * partition is compacted before eviction if more than a sixteenth of it is free space between rows, and otherwise only
 * as the last resort.
 *
 * <p>Making room cannot move or evict rows that another writer has locked, as a slow closure does. A write waits for a
 * busy partition for at most half a second at a time, or for 10 seconds if it could evict there, and may then throw
 * this.
 */
public final class StoreFullException extends ShardleafException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message. */
    public StoreFullException(String message) {
        super(message);
    }
}
