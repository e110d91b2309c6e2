package dev.shardleaf;

import dev.shardleaf.internal.TypedTable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows by key, in partitions. Thread-safe, and every operation is atomic for each of its keys.
 *
 * <p>An absent value is null; an empty key or value is legal. A key is at most {@link #maxKeyBytes()} and a value at
 * most 16 MiB: more is refused before anything is written. A call that a partition's state does not allow throws
 * {@link PartitionStateException}, also before anything is written. A write that finds no page throws
 * {@link StoreFullException}.
 *
 * <p>Reads do not wait for closures or for the disk, and never see part of a value. Arguments are encoded before a call
 * returns and results are decoded afresh, so no object is shared with the table. The {@linkplain dev.shardleaf package}
 * has the rules for every write.
 *
 * <p>A batch needs no sorting, cannot deadlock with another, and has the effect of its operations in order. If it
 * fails, each key is wholly old or wholly new; {@link Batch#applied} or a suppressed {@link PartialBatchException}
 * tells which.
 *
 * <p>A row may have a deadline, and is absent for every call from the moment that the store's clock reaches it. A put
 * sets the deadline, by default from {@link TableOptions#timeToLive(Duration)}; {@link #replace} and closures keep it, unless rows {@linkplain TableOptions#expireAfterAccess(Duration) expire after access}.
 *
 * <p>A table with a {@link IndexKind#HASH} index keeps no order of keys. It refuses any {@link Range} but
 * {@link Range#all()}, and whatever else needs an order, with {@link UnsupportedOperationException}.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed interface Table<K, V> permits TypedTable {
    /** The deadline of a row that does not expire. */
    Instant NEVER = Instant.MAX;

    /** Returns the table's name. */
    String name();

    /** Returns the options that the table has now. */
    TableOptions options();

    /**
     * Gives the table what the function makes of its options. Its expiry, bound and eviction can change. The change is stored, and reaches
     * the table's copies. From then on these options are the table's own, whichever it is opened with.
     *
     * <p>Rows keep their deadlines. An evicting table is within a lower bound when this returns; any other keeps its rows, and gets no page until
     * it is. The store's writers wait briefly.
     *
     * @throws IllegalArgumentException if another option would change
     */
    void changeOptions(UnaryOperator<TableOptions> change);

    /** Returns the limit for encoded keys, which is a quarter of a page. */
    int maxKeyBytes();

    /** Returns the key's value, or null. */
    @Nullable
    V get(K key);

    /**
     * Returns the key's value, or else what the loader has for it, which is then put. If the loader returns null, nothing is.
     *
     * <p>The loader runs with no lock held, and may use any table. Callers of one key share one load, and get what it throws; their wait is not
     * interruptible. If the key is written or removed meanwhile, the loaded value is not stored.
     *
     * @throws IllegalStateException if the key is absent and the caller is a closure, or a loader that the key's load waits for
     * @throws PartitionStateException if the key is absent and its partition is not {@code OWNING}
     */
    @Nullable
    V get(K key, Function<? super K, ? extends @Nullable V> loader);

    /**
     * Puts the key's encoded value into {@code target} at its position, with no allocation. Returns the value's length,
     * or -1 if the key is absent.
     *
     * @throws BufferTooSmallException if the value does not fit; it tells the length, and the buffer is unchanged
     */
    int get(K key, ByteBuffer target);

    /** Returns the key's value with its deadline, or null. */
    @Nullable
    Timed<V> getWithDeadline(K key);

    /** Returns whether the key has a value, without reading it. */
    boolean containsKey(K key);

    /**
     * Returns the keys' values by position, with null for an absent key. The lookups overlap their cache misses. Each
     * is read at a moment of its own; a {@link Snapshot} reads them at one.
     */
    List<@Nullable V> getAll(List<? extends K> keys);

    /**
     * Like {@link #get(Object, Function)} for many keys, whose values it returns by position. The loader is asked at most once, for the absent
     * keys that no one else is loading, and what it returns for those is put as one batch. It leaves out the keys that have no value.
     */
    List<@Nullable V> getAll(
            List<? extends K> keys, Function<? super Set<K>, ? extends Map<? extends K, ? extends @Nullable V>> loader);

    /** Returns a place for what {@link #getAll(List, Results)} finds in this table. */
    Results<V> newResults();

    /** Like {@link #getAll(List)}, with no allocation: the values take the place of what {@code results} had. */
    void getAll(List<? extends K> keys, Results<V> results);

    /** Gives the key this value, for the table's time to live if it has one, and otherwise for good. */
    void put(K key, V value);

    /**
     * Gives the key this value for so long from now, rounded up to a millisecond. Past 292 million years it is for
     * good.
     *
     * @throws IllegalArgumentException if the time is zero or negative
     */
    void put(K key, V value, Duration timeToLive);

    /**
     * Gives the key this value until the deadline, rounded down to a millisecond, or for good if that is
     * {@link #NEVER}. If it has passed, the key becomes absent.
     */
    void put(K key, V value, Instant deadline);

    /** Removes the key, and returns whether it had a value. Removals work when the store is full. */
    boolean remove(K key);

    /**
     * Puts the value if the key is absent and returns null; otherwise returns the value that it has. Of several threads
     * that race, one wins.
     */
    @Nullable
    V putIfAbsent(K key, V value);

    /** Puts {@code value} if the key's encoded value equals that of {@code expected}, and returns whether it did. */
    boolean replace(K key, V expected, V value);

    /** Removes the key if its encoded value equals that of {@code expected}, and returns whether it did. */
    boolean remove(K key, V expected);

    /**
     * Replaces the key's value by what the closure makes of it, and returns the new value. The closure gets null for
     * an absent key, and returns null to remove it; an unchanged value writes nothing.
     *
     * <p>The closure runs exactly once. Writers of nearby keys wait for it; readers do not. It may read, and write to
     * another store. A write to this one throws {@link IllegalStateException}. What it throws reaches the caller, and leaves the key unchanged.
     */
    @Nullable
    V invoke(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure);

    /**
     * Puts all entries, as one batch. Readers may see some before others. If it fails, see
     * {@link PartialBatchException#attachedTo}.
     */
    void putAll(Map<? extends K, ? extends V> entries);

    /** Removes all keys, as one batch. It works when the store is full, and otherwise fails as {@link #putAll} does. */
    void removeAll(Collection<? extends K> keys);

    /**
     * Like {@link #invoke} for each key, as one batch, in the order of partitions and keys. A repeated key runs again.
     * A closure that reads another key of the batch may see its old or its new value. If the closure throws, the keys
     * that were done stay so: see {@link PartialBatchException#attachedTo}.
     */
    void invokeAll(
            Collection<? extends K> keys, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure);

    /**
     * Like {@link #invokeAll}, where the closure sees each row's deadline and chooses the next, as in
     * {@link #put(Object, Object, Instant)}. Returning what it was given leaves the row as it is.
     */
    void invokeAllWithDeadline(
            Collection<? extends K> keys, BiFunction<? super K, @Nullable Timed<V>, @Nullable Timed<V>> closure);

    /**
     * Puts the value under a generated key, and returns that id. The table's key codec must be {@link Codecs#LONG}.
     *
     * <p>Ids count up from 1. None is ever generated twice, whatever becomes of its row or its partition, and one is
     * skipped if a caller has put a row under it, or if its partition is not {@code OWNING} here. This call reserves
     * none ahead, so threads that append at once meet in one leaf: each is better off with an {@link #appender()}.
     *
     * @throws UnsupportedOperationException if the table has another key codec
     * @throws PartitionStateException if no partition is {@code OWNING}
     */
    long append(V value);

    /**
     * Like {@link #append} for each value, as one batch. Returns the ids by position. They ascend, except where the id
     * first chosen for a row turned out to be taken. If it fails, the suppressed {@link PartialBatchException} has the
     * ids that were written; {@link Appender#appendAll(List, long[])} tells them by position.
     */
    long[] appendAll(List<? extends V> values);

    /** Returns a writer of rows under generated keys, for one thread, with the default options. */
    default Appender<V> appender() {
        return appender(AppenderOptions.defaults());
    }

    /** Returns an appender with these options. */
    Appender<V> appender(AppenderOptions options);

    /** Returns an empty batch for this table. */
    Batch<K, V> newBatch();

    /**
     * Applies a batch of this table, and leaves it as it is: {@link Batch#clear} it to reuse it. If this fails,
     * {@link Batch#applied} tells what was written.
     *
     * @throws IllegalArgumentException if the batch is of another table
     */
    void write(Batch<K, V> batch);

    /** Returns a loader with the default options, for streaming in many rows from any number of threads. */
    default Loader<K, V> loader() {
        return loader(LoaderOptions.defaults());
    }

    /** Returns a loader with these options. */
    Loader<K, V> loader(LoaderOptions options);

    /** Starts a load of many rows that the table takes all at once, or not at all. */
    BulkLoad<K, V> bulkLoad(BulkLoad.OnDuplicate onDuplicate);

    /**
     * Returns a cursor over the rows of every readable partition, in key order if the index is a tree.
     *
     * <p>A partition that is not readable now is left out. If one stops being readable before the scan has read all of it, as
     * when it is dropped or a transfer replaces it, {@link Cursor#next} throws {@link PartitionStateException}, even if it is
     * readable again by then. To get all its rows regardless, scan a {@link Snapshot}.
     */
    default Cursor<K, V> scan() {
        return scan(Range.all());
    }

    /**
     * Like {@link #scan()}, for the keys from {@code from} up to but not including {@code to}.
     *
     * @throws IllegalArgumentException if {@code from} is greater than {@code to}
     */
    Cursor<K, V> scan(K from, K to);

    /** Like {@link #scan()}, for a range and in its direction. */
    Cursor<K, V> scan(Range<K> range);

    /** Returns the rows of {@link #scan()} as a stream, which reads them as it goes and needs no closing. */
    default Stream<Map.Entry<K, V>> stream() {
        return stream(Range.all());
    }

    /** Like {@link #stream()}, for a range and in its direction. */
    Stream<Map.Entry<K, V>> stream(Range<K> range);

    /**
     * Returns a view that scans, streams and counts only the partitions in these states. With {@code only(OWNING)} on each
     * node, a query over a cluster sees no row again in a backup.
     *
     * @throws IllegalArgumentException if a state is {@code MOVING} or {@code EVICTED}, which cannot be read
     */
    TableView<K, V> only(PartitionState state, PartitionState... more);

    /**
     * Removes a range from every {@code OWNING} partition, a leaf at a time, and returns the number of rows removed. It
     * is not atomic: a key that is put meanwhile may stay, and if it fails, the rows that it had removed stay removed.
     */
    long removeRange(Range<K> range);

    /**
     * Returns the number of rows in the readable partitions, which is exact while no one writes. It leaves out expired
     * rows, and takes time for those that have not been removed yet.
     */
    long size();

    /** Returns the table's figures. That costs a little for each partition in use, and reads no page. */
    TableStats stats();

    /**
     * Empties every {@code OWNING} partition, each at one moment and without reading a row. It works when the store is
     * full. Other partitions are left as they are, and open snapshots keep their rows.
     */
    void clear();

    /**
     * Returns the table as a live map, in the order of the encoded keys. Keys and values are equal when their bytes
     * are, so byte arrays count by their content.
     *
     * <p>Null is refused, and a key of another type gets {@link ClassCastException}. A key that the table cannot hold
     * is absent for lookups and removals. The functions of {@code compute}, {@code merge} and their kin are closures,
     * as in {@link #invoke}: they run at most once, and may not write to this store. Iterators behave as a {@link Cursor} does, and
     * so do searches by order: they may miss a key that is put while they run. The {@code size} of a sub-map scans it.
     *
     * <p>A hash table's map is a {@code ConcurrentMap} only: it refuses sub-maps, searches by order and first and last
     * keys.
     */
    ConcurrentNavigableMap<K, V> asMap();

    /**
     * Has the listener hear of every change from now on, once the writers who are at work have finished. While a table
     * has a listener, the writers of each partition take turns.
     */
    default Subscription listen(ChangeListener<K, V> listener) {
        return listen(EnumSet.allOf(Change.Cause.class), listener);
    }

    /**
     * Like {@link #listen(ChangeListener)}, where only changes with these causes reach {@link ChangeListener#onChange}.
     */
    Subscription listen(Set<Change.Cause> causes, ChangeListener<K, V> listener);

    /** Returns the number of the key's partition. That is the same on every node, whatever the partition's state. */
    int partitionOf(K key);

    /** Returns a live handle on a partition by its number, from 0, whatever its state. */
    Partition<K, V> partition(int number);
}
