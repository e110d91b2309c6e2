/**
 * A JCache provider. A manager is a store, and a cache is a table of it. Get one from {@code javax.cache.Caching}.
 *
 * <p>Reads and plain puts go straight to the table. Whatever depends on an entry's value, or runs the application's code, locks its
 * keys on the heap and then reads and writes them as a batch. So no processor, loader, writer or listener runs under a lock of the
 * store's, and each may use any cache.
 */
@NullMarked
package dev.shardleaf.jcache;

import org.jspecify.annotations.NullMarked;
