package dev.shardleaf;

import org.jspecify.annotations.Nullable;

/** The base of Shardleaf's own exceptions. The message names the cause and the cure. */
public class ShardleafException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message. */
    public ShardleafException(String message) {
        super(message);
    }

    /** Creates the exception with its message and what led to it. */
    public ShardleafException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
