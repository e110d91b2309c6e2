package dev.shardleaf;

/**
 * A partition's state does not allow the call. Nothing of the call or of its batch was applied, unless the call works
 * in steps, as {@link Table#removeRange} does.
 */
public final class PartitionStateException extends ShardleafException {
    private static final long serialVersionUID = 1;

    private final int partition;
    private final PartitionState state;

    /** Creates the exception for a partition and the state that it was in. */
    public PartitionStateException(String message, int partition, PartitionState state) {
        super(message);
        this.partition = partition;
        this.state = state;
    }

    /** Returns the number of the partition that refused. */
    public int partition() {
        return partition;
    }

    /** Returns the state that it was in. */
    public PartitionState state() {
        return state;
    }
}
