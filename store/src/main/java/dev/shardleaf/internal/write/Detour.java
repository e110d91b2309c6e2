package dev.shardleaf.internal.write;

import dev.shardleaf.internal.threads.Crew;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Leaves an index by the way that any exception does, without being taken for a failure of the store. It carries what the caller's own
 * code threw, or nothing if the write has met a fence. Each writer reuses one, so that throwing it needs no heap.
 */
@SuppressWarnings("serial") // It never reaches a user.
final class Detour extends RuntimeException {
    private @Nullable Throwable thrown;

    Detour() {
        super(null, null, false, false);
    }

    Detour carrying(Throwable cause) {
        thrown = cause;
        return this;
    }

    boolean isFence() {
        return thrown == null;
    }

    /** Throws what it carries. */
    RuntimeException unwrap() {
        Throwable cause = Objects.requireNonNull(thrown);
        thrown = null;
        return Crew.rethrow(cause);
    }
}
