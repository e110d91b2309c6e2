package dev.shardleaf.rebalance;

import dev.shardleaf.ShardleafException;
import org.jspecify.annotations.Nullable;

/** A transfer or a supply server could not do what was asked, or not in time. The message says why. */
public final class TransferException extends ShardleafException {
    private static final long serialVersionUID = 1L;

    /** Creates one with no cause. */
    public TransferException(String message) {
        super(message, null);
    }

    /** Creates one with a cause. */
    public TransferException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
