package dev.shardleaf;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads of a store's tables at one moment, which is what a {@link Snapshot} and a {@link Transaction} have in common.
 * Every method throws {@link SnapshotTooOldException} if the rows that it needs could not be kept, and
 * {@link IllegalStateException} after the view is closed. A table of another store gets
 * {@link IllegalArgumentException}.
 */
public sealed interface ReadView permits Snapshot, Transaction {
    /**
     * Returns a key's value, or null if it had none.
     *
     * @throws PartitionStateException if the key's partition was not readable at that moment
     */
    <K, V> @Nullable V get(Table<K, V> table, K key);

    /** Like {@link #get} for each key, by position, but faster than separate calls. */
    <K, V> List<@Nullable V> getAll(Table<K, V> table, List<? extends K> keys);

    /** Scans the partitions that were readable, in key order, or in no useful order for a hash table. */
    default <K, V> Cursor<K, V> scan(Table<K, V> table) {
        return scan(table, Range.all());
    }

    /** Scans from one key up to but not including another. The table must have a {@code TREE} index. */
    <K, V> Cursor<K, V> scan(Table<K, V> table, K from, K to);

    /** Scans a range. Any but {@link Range#all()} needs a {@code TREE} index. */
    <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range);
}
