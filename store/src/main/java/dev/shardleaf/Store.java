package dev.shardleaf;

import com.sun.management.OperatingSystemMXBean;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.internal.LocalStore;
import java.lang.management.ManagementFactory;
import java.util.Set;

/**
 * Tables in off-heap memory, under one cap. Thread-safe. Only {@link #close} and {@link #compact} give memory back to the system.
 *
 * <pre>{@code
 * try (Store store = Store.builder().maxMemory(1L << 30).open()) {
 *     Table<Long, String> users = store.table("users", Codecs.LONG, Codecs.STRING);
 *     users.putAll(Map.of(1L, "Ada", 2L, "Grace"));
 * }
 * }</pre>
 */
public sealed interface Store extends AutoCloseable permits LocalStore {
    /** Returns a builder with the default settings. */
    static Builder builder() {
        return new Builder();
    }

    /**
     * Opens a table with the options that it has, or creates it with the default ones.
     *
     * @param name from 1 to 255 characters
     * @throws IllegalArgumentException if the table was created with another built-in codec
     */
    <K, V> Table<K, V> table(String name, Codec<K> keyCodec, Codec<V> valueCodec);

    /**
     * Opens a table, or creates it with these options.
     *
     * @throws IllegalArgumentException if it has another partition count, index, partitioner or built-in codec
     */
    <K, V> Table<K, V> table(String name, Codec<K> keyCodec, Codec<V> valueCodec, TableOptions options);

    /** Returns the names of the tables that exist now, in order. */
    Set<String> tableNames();

    /**
     * Removes a table and frees its pages, once its writers have finished. Using it afterwards throws {@link
     * IllegalStateException}. Returns false if there is no such table.
     */
    boolean dropTable(String name);

    /** Returns the store's memory figures, cheaply. */
    StoreStats stats();

    /**
     * Moves rows together to free the pages between them, and gives the memory that is then unused back to the system.
     * Readers and writers go on, but for one pause at the end, which lasts until the operations in progress have finished.
     * No one needs to call this to make room: a write that finds no page compacts by itself.
     */
    void compact();

    /**
     * Checks every page, row and index entry, and that no page has leaked. Writers wait meanwhile; readers go on.
     *
     * @throws ShardleafException on damage
     */
    void verify();

    /**
     * Waits for the operations in progress, and frees the memory. Every later use of the store or its tables throws
     * {@link IllegalStateException}. Closing again does nothing.
     */
    @Override
    void close();

    /** The settings of a new store. */
    final class Builder {
        private long maxMemory;
        private int pageSize = PageMemory.DEFAULT_PAGE_SIZE;

        private Builder() {}

        /**
         * Caps the off-heap bytes of all rows and indexes. Memory is taken only as it is needed. The default is a
         * quarter of the machine's or the container's memory.
         */
        public Builder maxMemory(long bytes) {
            if (bytes <= 0) {
                throw new IllegalArgumentException("maxMemory is " + bytes + ". Give a positive number of bytes.");
            }
            this.maxMemory = bytes;
            return this;
        }

        /** Sets the page size: a power of two from 512 to 32,768, and 4,096 by default. A key takes at most a quarter. */
        public Builder pageSize(int bytes) {
            this.pageSize = PagePool.checkPageSize(bytes);
            return this;
        }

        /** Opens an empty store. */
        public Store open() {
            return new LocalStore(maxMemory > 0 ? maxMemory : machineMemory() / 4, pageSize);
        }

        private static long machineMemory() {
            return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                    .getTotalMemorySize();
        }
    }
}
