package dev.shardleaf;

import dev.shardleaf.internal.TypedTransaction;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Reads and writes with snapshot isolation, over any tables of one store. It reads the store as it was when it began,
 * together with its own writes. Those wait on the heap, unseen by anyone else, until {@link #commit}. It holds no lock
 * until then, and serves one thread at a time.
 *
 * <pre>{@code
 * try (Transaction transaction = store.begin()) {
 *     transaction.put(accounts, from, transaction.get(accounts, from) - amount);
 *     transaction.put(accounts, to, transaction.get(accounts, to) + amount);
 *     transaction.commit();
 * }
 * }</pre>
 *
 * <p>A write that throws has no effect, and the transaction stays open. The encoded writes may take at most 256 MiB or
 * a quarter of the heap, whichever is less, and one beyond that gets {@link IllegalArgumentException}.
 *
 * <p>A cursor shows the writes that were made before it was opened, and ends with the transaction. Scans keep the
 * writes sorted, which takes 4 bytes of heap for each, and must step over every key in their way that the transaction
 * has removed.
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
     * Applies all of the writes or none, and ends the transaction either way. It returns when they are as safe as the
     * store's {@link Durability} promises. They are one change for snapshots and across a crash. Listeners get one
     * change for each key.
     *
     * <p>Other writers of the same partitions wait while it runs. Plain reads of a partition wait while the commit adds
     * keys to it, so that they never see a write that is taken back. Only {@link Table#size} may count such keys for a
     * moment.
     *
     * <p>Nothing is sent to a backup before the commit. The backup receives one change for each partition number,
     * covering all tables of its transfer, and that change stays whole in its snapshots, in its log, and if the
     * connection breaks. It holds the change on its heap. A change that exceeds the transfer's {@code maxBacklogBytes}
     * makes the transfer start over.
     *
     * @throws ConflictException if someone else has changed one of the written keys since the transaction began
     * @throws PartitionStateException if one of their partitions is not {@code OWNING}
     * @throws StoreFullException if they do not fit; removals need no room, and nor do puts that keep the length of a
     *     row that fits in one page
     * @throws SnapshotTooOldException if the old versions that are needed to detect a conflict could not be kept
     * @throws StorageException if they cannot be logged; after a failed sync they are visible, and survive completely
     *     or not at all
     */
    void commit();

    /** Ends the transaction, and forgets its writes unless it was committed. Closing again does nothing. */
    @Override
    void close();
}
