package dev.shardleaf.core;

import dev.shardleaf.core.internal.page.PagePool;

/**
 * Off-heap pages under one byte cap, for any number of free lists and trees to share. Thread-safe.
 *
 * <p>Memory is taken from the system as it is needed, and goes back only on {@link #close}. The garbage collector does
 * not free it.
 */
public sealed interface PageMemory extends AutoCloseable permits PagePool {
    /** The page size, in bytes, unless another is given. */
    int DEFAULT_PAGE_SIZE = 4096;

    /** Opens page memory of at most {@code maxBytes}, with the default page size. */
    static PageMemory open(long maxBytes) {
        return open(maxBytes, DEFAULT_PAGE_SIZE);
    }

    /**
     * Opens page memory of at most {@code maxBytes}, which must hold four pages or more.
     *
     * @param pageSize a power of two from 512 to 32,768
     */
    static PageMemory open(long maxBytes, int pageSize) {
        return new PagePool(maxBytes, pageSize, "The page memory is closed. Open a new one.");
    }

    /** Returns the size of a page, in bytes. */
    int pageSize();

    /** Returns the bytes of the pages in use. */
    long usedBytes();

    /** Returns the bytes taken from the system, which never pass the cap. */
    long reservedBytes();

    /**
     * Waits for operations in progress and frees the memory. From then on, it and every structure on it throw {@link
     * IllegalStateException}. Closing again does nothing.
     */
    @Override
    void close();
}
