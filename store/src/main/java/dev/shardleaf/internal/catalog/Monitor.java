package dev.shardleaf.internal.catalog;

import dev.shardleaf.internal.partition.RawTable;
import java.util.function.Supplier;

/** Where a store shows the figures of its parts while they exist. The defaults show nothing, and no method throws. */
public interface Monitor {
    Monitor NONE = new Monitor() {};

    /** Shows a table, under the type {@code Table}. */
    default void showTable(RawTable table) {}

    /** Shows what the methods of a public interface return. */
    default <T> void show(String type, String name, Class<T> figures, Supplier<T> source) {}

    default void hide(String type, String name) {}

    /** Hides everything, for good. */
    default void close() {}
}
