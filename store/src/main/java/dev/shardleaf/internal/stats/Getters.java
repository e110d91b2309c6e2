package dev.shardleaf.internal.stats;

import java.lang.reflect.Method;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads figures through their public interface, so that one that is added there shows in JMX and in text too. */
final class Getters {
    private Getters() {}

    /** Returns each figure by the name of its method. */
    static <T> SortedMap<String, Object> values(Class<T> type, T figures) {
        SortedMap<String, Object> values = new TreeMap<>();
        for (Method getter : type.getMethods()) {
            try {
                values.put(getter.getName(), getter.invoke(figures));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("Cannot read " + getter, e);
            }
        }
        return values;
    }
}
