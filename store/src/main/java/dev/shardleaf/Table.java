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
 * Rows by key, divided into partitions. Thread-safe, and every operation is atomic for each of its keys.
 *
 * <p>An absent value is returned as null. An empty key or value is legal. A key is at most {@link #maxKeyBytes()} long
 * and a value at most 16 MiB, and anything longer is refused before anything is written. A call that a partition's
 * state does not allow throws {@link PartitionStateException}, also before anything is written. A write for which no
 * room can be made throws {@link StoreFullException}.
 *
 * <p>Reads do not wait for closures or for the disk, and never see part of a value. Arguments are encoded before a call
 * returns and results are decoded afresh, so no object is shared with the table. The {@linkplain dev.shardleaf package
 * documentation} has the rules for every write.
 *
 * <p>A batch needs no sorting, cannot deadlock with another, and has the effect of its operations in order. If it
 * fails, each key has either its old value or its new one. {@link Batch#applied} or a suppressed
 * {@link PartialBatchException} tells which.
 *
 * <p>A row may have a deadline, which takes 8 more bytes. The row is absent for every call from the moment that the
 * store's clock reaches the deadline. A put sets the deadline, by default from
 * {@link TableOptions#timeToLive(Duration)}. {@link #replace} and closures keep it, unless rows
 * {@linkplain TableOptions#expireAfterAccess(Duration) expire after access}.
 *
 * <p>A table with a {@link IndexKind#HASH} index keeps its keys in no order. It throws
 * {@link UnsupportedOperationException} for any {@link Range} but {@link Range#all()}, and for whatever else needs an
 * order.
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
     * Replaces the table's options with the result of applying the function to them. Only the expiry, {@code maxMemory}
     * and {@code evictWhenFull} can change. The table keeps the new values from then on, whichever ones it is opened
     * with.
     *
     * <p>Existing rows keep their deadlines. If you lower {@code maxMemory}, an evicting table is within it when this
     * returns. Any other table keeps its rows, and gets no new page until it is within the bound.
     *
     * <p>The call waits for the writes in progress, and the store's other writers wait for that long. The change is
     * synced to the directory, and transfers and replicators carry it to the table's copies. If two nodes have each
     * made a change, the later one by their clocks wins.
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
     * Returns the key's value. If the key is absent, this calls the loader, and stores and returns its result. A null
     * result stores nothing.
     *
     * <p>The loader runs with no lock held, and may use any table. Threads that miss the same key share one load, and
     * all get any exception that it throws. Their wait is not interruptible.
     *
     * <p>If the key is written or removed during the load, even by {@link #removeRange} or {@link #clear}, the loaded
     * value is not stored, and later callers load it again. Callers who were already waiting get the key's newer value,
     * if it has one.
     *
     * <p>A loader must not need its own key, directly or through other loaders. That is detected, unless the loader
     * hands the call to another thread and waits for it, which deadlocks.
     *
     * @throws IllegalStateException if the key is absent and the caller is a closure, or is a loader that the key's
     *     load is waiting for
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
     * Returns the keys' values by position, with null for an absent key. This is faster than a {@code get} for each
     * key, because the lookups wait for memory at the same time. Each key is read at its own moment. To read them all
     * at one moment, use a {@link Snapshot}.
     */
    List<@Nullable V> getAll(List<? extends K> keys);

    /**
     * Like {@link #get(Object, Function)} for many keys, and returns their values by position. The loader is called at
     * most once, with the absent keys that no other thread is loading. What it returns for those keys is stored as one
     * batch. It may leave out the keys that have no value.
     */
    List<@Nullable V> getAll(
            List<? extends K> keys, Function<? super Set<K>, ? extends Map<? extends K, ? extends @Nullable V>> loader);

    /** Returns an empty, reusable holder for the values that {@link #getAll(List, Results)} finds in this table. */
    Results<V> newResults();

    /**
     * Like {@link #getAll(List)}, but allocates nothing. The values replace the previous content of {@code results}.
     */
    void getAll(List<? extends K> keys, Results<V> results);

    /** Sets the key's value. The row expires as the table's options say, which by default is never. */
    void put(K key, V value);

    /**
     * Sets the key's value, which expires after this time, rounded up to a millisecond. A deadline beyond the year 292
     * million counts as none.
     *
     * @throws IllegalArgumentException if the time is zero or negative
     */
    void put(K key, V value, Duration timeToLive);

    /**
     * Sets the key's value, which expires at the deadline, rounded down to a millisecond. Pass {@link #NEVER} for a row
     * that does not expire. If the deadline has already passed, the key becomes absent.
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
     * Replaces the key's value with the closure's result, atomically, and returns the new value. The closure receives
     * null for an absent key, and returns null to remove the key. If it returns the same value, nothing is written.
     * What it throws reaches the caller, and leaves the key unchanged.
     *
     * <p>The closure runs exactly once. Writers of nearby keys wait for it, but readers do not. It may read any table,
     * and may write to another store. A write to its own store throws {@link IllegalStateException}. So does a write to
     * a store whose closures are writing to this one at that moment, since the two could deadlock.
     */
    @Nullable
    V invoke(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure);

    /**
     * Puts all entries, as one batch. Readers may see some before others. The rows for one partition are stored on as
     * few pages as possible, so write related rows together. If it fails, see {@link PartialBatchException#attachedTo}.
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
     * This call reserves no ids ahead, so threads that append at once contend for one index page. Give each of them an
     * {@link #appender()} instead.
     *
     * <p>Ids count up from 1, and an append never overwrites a row. No id is generated twice, even after a removal,
     * {@link #clear}, {@link Partition#drop} or a restart, or on a store that the partition has moved to. Stores that
     * own different partitions of a table can append at the same time. Two stores that own the same partition, as after
     * a plain copy, generate ids independently, and a table that is dropped and created again starts afresh.
     *
     * <p>Ids are skipped in these cases:
     *
     * <ul>
     *   <li>An appender does not {@linkplain Appender#close return its unused ids}.
     *   <li>A call fails, which skips one id for each of its rows.
     *   <li>Rows were put under explicit keys. Those keys are skipped, and up to a sixteenth as many again.
     *   <li>An id belongs to a partition that is not {@code OWNING} here.
     *   <li>A partition arrives from another store. All ids below the last one that it used are skipped, even if an
     *       appender here has reserved them.
     *   <li>{@link Partition#own} promotes a backup or unseals a partition. The previous owner may have used ids that
     *       never arrived here, so the ids jump by a random 2<sup>32</sup> to 2<sup>44</sup>. In this one case a
     *       repeated id is unlikely rather than impossible.
     *   <li>A store whose durability is not {@link Durability#SYNCED} crashes, which skips up to 2<sup>24</sup> ids. A
     *       normal close skips none.
     * </ul>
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
     * <p>A partition that is not readable now is left out. If one stops being readable before the scan has finished it,
     * for example because it is dropped or a transfer replaces it, {@link Cursor#next} throws
     * {@link PartitionStateException}, even if the partition is readable again by then. Streams and the iterators of
     * {@link #asMap} do the same. To get all of its rows regardless, scan a {@link Snapshot}.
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
     * Returns a view that scans, streams and counts only the partitions in these states. A query that runs on
     * {@code only(OWNING)} of every node sees each row once, however many backups it has.
     *
     * @throws IllegalArgumentException if a state is {@code MOVING} or {@code EVICTED}, which cannot be read
     */
    TableView<K, V> only(PartitionState state, PartitionState... more);

    /**
     * Removes a range from every {@code OWNING} partition, one index page at a time, and returns the number of
     * unexpired rows that it removed. It is not atomic: a key that is put meanwhile may stay, and if it fails, the rows
     * that it had removed stay removed.
     */
    long removeRange(Range<K> range);

    /**
     * Returns the number of unexpired rows in the readable partitions, which is exact while no one writes. It has to
     * read the pages on which rows have expired, so it is slow only while many such rows are waiting to be removed.
     */
    long size();

    /** Returns the table's statistics. This reads no page, and its cost grows with the number of partitions in use. */
    TableStats stats();

    /**
     * Empties every {@code OWNING} partition, each at one moment and without reading a row. It works when the store is
     * full. Other partitions are left as they are, and open snapshots keep their rows.
     */
    void clear();

    /**
     * Returns the table as a live map, in the order of the encoded keys. Keys and values are equal when their bytes
     * are, so byte arrays are compared by content. The map's {@code put} and {@code remove} have to read the old value,
     * which the table's own methods do not.
     *
     * <p>Null is refused, and a key of another type gets {@link ClassCastException}. A key that the table cannot hold
     * is absent for lookups and removals. The functions passed to {@code compute}, {@code merge} and similar methods
     * are closures, as in {@link #invoke}: they run at most once, and may not write to this store. Iterators and
     * methods such as {@code ceilingKey} behave as a {@link Cursor} does, so they may miss a key that is put while they
     * run. The {@code size} of a sub-map scans it.
     *
     * <p>A hash table's map works only as a {@code ConcurrentMap}: it refuses sub-maps, searches by order, and first
     * and last keys. To sort its rows, copy them into a {@code TreeMap} with {@code putAll}.
     */
    ConcurrentNavigableMap<K, V> asMap();

    /**
     * Tells the listener of every change from now on, once the writes in progress have finished. While a table has a
     * listener, each of its partitions admits one writer at a time.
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
