package dev.shardleaf;

import java.util.Arrays;
import java.util.Optional;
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

    /**
     * Returns the last suppressed exception of a type. The last is the newest, which matters because a closure may
     * throw the same object in several calls.
     */
    static <T extends Throwable> Optional<T> lastSuppressed(Throwable failure, Class<T> type) {
        return Arrays.stream(failure.getSuppressed())
                .filter(type::isInstance)
                .map(type::cast)
                .reduce((earlier, later) -> later);
    }
}
