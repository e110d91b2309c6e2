/**
 * The API for embedding a store. Start at {@link dev.shardleaf.Store}. These rules hold for every type here, unless it
 * says otherwise.
 *
 * <p><b>Terms.</b> A <i>row</i> is a key with its value. A <i>page</i> is the unit in which a store allocates off-heap
 * memory, and the <i>cap</i> is the store's {@code maxMemory}. A <i>closure</i> is a function that you pass to
 * {@link dev.shardleaf.Table#invoke} or a similar method, and that runs under a lock. A <i>transfer</i> copies
 * partitions from one store to another. A partition is <i>readable</i> if its {@linkplain dev.shardleaf.PartitionState
 * state} is {@code OWNING}, {@code BACKUP} or {@code RENTING}.
 *
 * <p><b>Threads.</b> A type is thread-safe unless it says that it serves one thread at a time. Such an object may be
 * passed between threads, but a call that would change it during another call throws
 * {@link java.lang.IllegalStateException}. Once a write has returned, every read that starts later sees it, in any
 * thread, unless the read uses an older snapshot. An interrupt neither ends a call nor harms the store, and the
 * thread's interrupt flag stays set.
 *
 * <p><b>Failures.</b> No method throws a checked exception, unless it passes on one that your own code threw. A bad
 * argument gets {@link java.lang.IllegalArgumentException} and null gets {@link java.lang.NullPointerException}, before
 * anything is written. Use after close gets {@link java.lang.IllegalStateException}, even if the close races with the
 * call. A call that only returns a name, a setting or a statistic may still answer. What a codec, a partitioner, the
 * clock or a closure throws reaches the caller unchanged. That includes an {@link java.lang.Error} from a closure or a
 * codec, which does not stop the store as one from the middle of a write may.
 *
 * <p><b>Writes.</b> Any write may throw {@link dev.shardleaf.StoreFullException} or
 * {@link dev.shardleaf.PartitionStateException}, and in a store with a directory,
 * {@link dev.shardleaf.StorageException}. It returns when it is as safe as the store's {@link dev.shardleaf.Durability}
 * promises, and readers may see it sooner. A write to a read-only store, or from a closure to its own store, gets
 * {@link java.lang.IllegalStateException}.
 *
 * <p><b>Logging.</b> Control characters in a log message are replaced by spaces, so a table's name cannot forge a line.
 * Rejected peers are logged at most once in ten seconds, with a count of the messages that were left out.
 *
 * <p><b>Later versions</b> may add methods to the sealed interfaces, and constants to the enums. Packages that have
 * {@code internal} in their names are not part of the API.
 */
@NullMarked
package dev.shardleaf;

import org.jspecify.annotations.NullMarked;
