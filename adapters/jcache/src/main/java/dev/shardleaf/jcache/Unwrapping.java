package dev.shardleaf.jcache;

/** The standard's {@code unwrap}. */
final class Unwrapping {
    private Unwrapping() {}

    static <T> T as(Class<T> type, Object object) {
        if (!type.isInstance(object)) {
            throw new IllegalArgumentException(
                    "A %s is no %s.".formatted(object.getClass().getName(), type.getName()));
        }
        return type.cast(object);
    }
}
