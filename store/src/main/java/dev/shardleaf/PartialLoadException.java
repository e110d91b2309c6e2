package dev.shardleaf;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells how far a failed {@link Loader} got. It is never thrown: {@link #attachedTo} finds it among the suppressed
 * exceptions of the one that was.
 */
public final class PartialLoadException extends ShardleafException {
    private static final long serialVersionUID = 1;

    private final long appliedRows;
    private final transient @Nullable List<Object> unwrittenKeys;

    /** Creates the exception from the number of rows that were applied, and the keys of the others. */
    public PartialLoadException(long appliedRows, List<?> unwrittenKeys) {
        super(
                "The loader has stopped. Of the rows that it took, %,d were applied and %,d were not. See unwrittenKeys()."
                        .formatted(appliedRows, unwrittenKeys.size()));
        this.appliedRows = appliedRows;
        this.unwrittenKeys = Collections.unmodifiableList(unwrittenKeys);
    }

    /** Returns the one that a loader attached to its failure, or nothing if that has none. */
    public static Optional<PartialLoadException> attachedTo(Throwable failure) {
        return lastSuppressed(failure, PartialLoadException.class);
    }

    /** Returns how many puts and removals were applied, with those that an isolated loader rolled back. */
    public long appliedRows() {
        return appliedRows;
    }

    /**
     * Returns the key of each put or removal that was taken and not applied. A key that is listed n times lacks its
     * last n operations. The keys are decoded as they are read, and are not serialized.
     */
    public List<Object> unwrittenKeys() {
        return unwrittenKeys == null ? List.of() : unwrittenKeys;
    }
}
