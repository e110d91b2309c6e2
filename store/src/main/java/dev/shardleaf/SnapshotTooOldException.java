package dev.shardleaf;

/**
 * A snapshot or a transaction can read no more, because its old versions passed their share of the memory cap, or found
 * no room. Writers have gone on, and no current row is lost. Close it, and open a new one.
 *
 * <p>It is also thrown by a single read whose answer may depend on a row that a full store has evicted since. The snapshot or
 * transaction then stays open, and its other reads work.
 */
public final class SnapshotTooOldException extends ShardleafException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message. */
    public SnapshotTooOldException(String message) {
        super(message);
    }
}
