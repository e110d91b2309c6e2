package dev.shardleaf;

import java.util.Arrays;
import java.util.Optional;

/** Searches what is attached to a failure. */
final class Suppressed {
    private Suppressed() {}

    /** The last is the newest: a closure may throw one object in several calls. */
    static <T extends Throwable> Optional<T> last(Throwable failure, Class<T> type) {
        return Arrays.stream(failure.getSuppressed())
                .filter(type::isInstance)
                .map(type::cast)
                .reduce((earlier, later) -> later);
    }
}
