/**
 * The embedding API. Start at {@link dev.shardleaf.Store}. These rules hold for every type here, unless it says
 * otherwise.
 *
 * <p><b>Threads.</b> A type is thread-safe, or says that it serves one thread at a time. Such an object may pass
 * between threads, but a call that would change it beside another gets {@link java.lang.IllegalStateException}. A write
 * that has returned is seen by every read that starts later, in any thread, but for those of an older snapshot. An
 * interrupt neither ends a call nor harms the store, and the thread's flag stays set.
 *
 * <p><b>Failures.</b> No method throws a checked exception, unless it passes on one that your own code threw. A bad argument gets
 * {@link java.lang.IllegalArgumentException} and null gets {@link java.lang.NullPointerException}, before anything is
 * written. Use after close gets {@link java.lang.IllegalStateException}, also if the close races with it; a call for a
 * name, a setting or a figure may still answer. What a codec, a partitioner, the clock or a closure throws reaches the
 * caller unchanged.
 *
 * <p><b>Writes.</b> Any write may throw {@link dev.shardleaf.StoreFullException} or
 * {@link dev.shardleaf.PartitionStateException}, and in a directory {@link dev.shardleaf.StorageException}. It returns
 * when it is as safe as the store's {@link dev.shardleaf.Durability} promises, and readers may see it sooner. A write
 * to a read-only store, or from inside a closure, gets {@link java.lang.IllegalStateException}.
 *
 * <p><b>Later versions</b> may add methods to the sealed interfaces, and constants to the enums. Packages below this
 * one whose names have {@code internal} in them are no API.
 */
@NullMarked
package dev.shardleaf;

import org.jspecify.annotations.NullMarked;
