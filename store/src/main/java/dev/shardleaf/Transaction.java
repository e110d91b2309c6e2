package dev.shardleaf;

import dev.shardleaf.internal.TypedTransaction;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Reads and writes with snapshot isolation, over any tables of one store. It reads the store as it was when it began,
 * with its own writes laid over that. Those wait on the heap, unseen by anyone else, until {@link #commit}. It holds no
 * lock until then, and serves one thread at a time.
 *
 * <pre>{@code
 * try (Transaction transaction = store.begin()) {
 *     transaction.put(accounts, from, transaction.get(accounts, from) - amount);
 *     transaction.put(accounts, to, transaction.get(accounts, to) + amount);
 *     transaction.commit();
 * }
 * }</pre>
 *
 * <p>A write that throws has no effect. The writes take at most 256 MiB or a quarter of the heap, as encoded; more gets
 * {@link IllegalArgumentException}. A cursor shows those that were made before it was opened, and ends with the
 * transaction.
 */
public sealed interface Transaction extends ReadView, AutoCloseable permits TypedTransaction {
    /** Puts a value, with the table's time to live if it has one. */
    <K, V> void put(Table<K, V> table, K key, V value);

    /** Puts a value that expires after a positive time, which counts from this call. */
    <K, V> void put(Table<K, V> table, K key, V value, Duration timeToLive);

    /** Puts a value that expires at a deadline, or at {@link Table#NEVER}. */
    <K, V> void put(Table<K, V> table, K key, V value, Instant deadline);

    /** Puts every entry. */
    <K, V> void putAll(Table<K, V> table, Map<? extends K, ? extends V> entries);

    /** Removes a key, and returns whether the transaction saw a value for it. */
    default <K, V> boolean remove(Table<K, V> table, K key) {
        boolean present = get(table, key) != null;
        removeAll(table, List.of(key));
        return present;
    }

    /** Removes every key, without looking at what it holds. */
    <K, V> void removeAll(Table<K, V> table, Collection<? extends K> keys);

    /**
     * Applies all of the writes or none, and ends the transaction either way. They are one change for snapshots, across
     * a crash and, a partition at a time, for followers. It returns when they are as safe as the store's
     * {@link Durability} promises.
     *
     * @throws ConflictException if someone else has changed one of the written keys since the transaction began
     * @throws PartitionStateException if one of their partitions is not {@code OWNING}
     * @throws StoreFullException if they do not fit
     * @throws SnapshotTooOldException if the old versions that tell of a conflict could not be kept
     * @throws StorageException if they cannot be logged; after a failed sync they show, and survive wholly or not at
     *     all
     */
    void commit();

    /** Ends the transaction, and forgets its writes unless it was committed. Closing again does nothing. */
    @Override
    void close();
}
