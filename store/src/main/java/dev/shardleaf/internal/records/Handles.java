package dev.shardleaf.internal.records;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.UndeclaredThrowableException;

/** Finds the methods of this package, without checked exceptions. */
final class Handles {
    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    private Handles() {}

    static MethodHandle ofStatic(Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
        return find(lookup -> lookup.findStatic(owner, name, MethodType.methodType(result, parameters)));
    }

    static MethodHandle find(Search search) {
        try {
            return search.in(LOOKUP);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** Returns what a handle threw, to be thrown again, or throws it if it is an error. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException e ? e : new UndeclaredThrowableException(thrown);
    }

    @FunctionalInterface
    interface Search {
        MethodHandle in(MethodHandles.Lookup lookup) throws ReflectiveOperationException;
    }
}
