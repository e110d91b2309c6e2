package dev.shardleaf;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells how far a failed {@code putAll}, {@code removeAll}, {@code invokeAll} or {@code appendAll} got. It is never
 * thrown: {@link #attachedTo} finds it among the suppressed exceptions of the one that was.
 */
public final class PartialBatchException extends ShardleafException {
    private static final long serialVersionUID = 1;

    private final transient @Nullable List<Object> appliedKeys;

    /** Creates the exception from the keys that were applied, out of {@code batchSize}. */
    public PartialBatchException(Collection<?> appliedKeys, int batchSize) {
        super("%,d of the batch's %,d keys were applied, and the others are unchanged. See appliedKeys()."
                .formatted(appliedKeys.size(), batchSize));
        this.appliedKeys = List.copyOf(appliedKeys);
    }

    /** Returns the one that a batch call attached to its failure, or nothing if that has none. */
    public static Optional<PartialBatchException> attachedTo(Throwable failure) {
        return lastSuppressed(failure, PartialBatchException.class);
    }

    /**
     * Returns the caller's own key objects that are wholly new, or the generated ids, in the batch's order. They are
     * not serialized.
     */
    public List<Object> appliedKeys() {
        return appliedKeys == null ? List.of() : appliedKeys;
    }
}
