package dev.shardleaf;

/**
 * A snapshot or a transaction can read no more, because its old versions passed their share of the memory cap, or found
 * no room. Writers have gone on, and no current row is lost. Close it, and open a new one.
 */
public final class SnapshotTooOldException extends ShardleafException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message. */
    public SnapshotTooOldException(String message) {
        super(message);
    }
}
