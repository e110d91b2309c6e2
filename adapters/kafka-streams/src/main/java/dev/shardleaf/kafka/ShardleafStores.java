package dev.shardleaf.kafka;

import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Replaces the key-value suppliers of Kafka's {@link Stores}. All stores that come from one of these objects share its
 * cap on off-heap memory, so make one for each application instance. Thread-safe. It needs no closing: it holds memory
 * only while one of its stores is open.
 *
 * <pre>{@code
 * ShardleafStores stores = ShardleafStores.withMaxMemory(4L << 30);
 * words.groupByKey().count(Materialized.as(stores.persistentTimestampedKeyValueStore("counts")));
 * }</pre>
 *
 * <h2>Memory</h2>
 *
 * <p>When a task closes or moves away, other tasks can use its memory at once. Memory goes back to the system when less
 * than a quarter of it is in use, and all of it does when the last store closes.
 *
 * <p>Consecutive writes with no read between them are buffered on the heap, up to 3 MiB for a store, and the next read
 * or commit applies them as one batch. No write is buffered once seven eighths of the cap are in use. If other stores
 * fill the rest meanwhile, it is that read or commit that throws. The buffered writes of all stores take at most 16
 * MiB, in arrays of up to twice that size. Each store also keeps up to 384 KiB of other buffers.
 *
 * <h2>Keys, values and scans</h2>
 *
 * <p>A key may have any length. One of more than 992 bytes costs a SHA-256 for each call, and a scan sorts on the heap
 * all rows that share their first 992 bytes. A value may take 16 MiB, together with the part of its key beyond 992
 * bytes. Putting a null value removes the key.
 *
 * <p>Both bounds of a range are inclusive, and null leaves that end open. If the lower bound is above the upper one,
 * there are no rows, and Kafka logs its usual warning. An iterator throws {@code InvalidStateStoreException} once it or
 * its store is closed.
 *
 * <p>With {@code enable.transactional.statestores}, a {@code READ_COMMITTED} query throws
 * {@link UnsupportedOperationException} if the store learns its level. Kafka 4.4.0 drops the level when its cache
 * answers an IQv2 key query, and in {@code readOnly} of a store that it wraps to add or hide timestamps or headers.
 * Those queries see uncommitted writes, as they do with RocksDB.
 */
public final class ShardleafStores {
    private final SharedMemory memory;

    private ShardleafStores(SharedMemory memory) {
        this.memory = memory;
    }

    /**
     * Returns suppliers whose stores together take at most this many bytes for their rows and indexes. Rows are never
     * evicted, and never live on the disk alone. A write, a restore or an opening that does not fit fails, with a
     * message that names the store, the task and the cap. A {@code put} or {@code putAll} that throws has changed
     * nothing.
     *
     * <p>No exception handler can skip a record because of a full cap, a value that is too large, a failed disk or a
     * closed store. What is thrown depends on the configuration:
     *
     * <ul>
     *   <li>If the store has no cache, and the application has the default handler and no dead letter queue, it is a
     *       {@link ProcessorStateException}, or an {@link IllegalArgumentException} for a value that is too large. A
     *       processor may catch it, make room and continue.
     *   <li>Otherwise it is a {@code StreamsException} that Kafka passes to no handler, with that exception as its
     *       cause. The store then takes no more writes, and stays at its last commit. A global store refuses reads too.
     * </ul>
     *
     * <p>Any store refuses reads, until it is opened again, after a failed disk, a failed restore, or a {@code putAll}
     * that had no room to put the old rows back.
     *
     * @throws IllegalStateException if Kafka Streams is older than 4.4
     */
    public static ShardleafStores withMaxMemory(long bytes) {
        checkKafkaVersion();
        return new ShardleafStores(new SharedMemory(bytes));
    }

    /**
     * Like {@link Stores#inMemoryKeyValueStore}: the store has no files, starts empty, and is restored from its
     * changelog. It keeps timestamps.
     */
    public KeyValueBytesStoreSupplier inMemoryKeyValueStore(String name) {
        return StoreKind.IN_MEMORY.supplier(name, context -> memory);
    }

    /**
     * Like {@link Stores#persistentKeyValueStore}: the store reopens with the rows, offsets and {@code Position} of one
     * commit, or else empty. In the DSL it loses timestamps, as RocksDB's does. The rest of this description applies to
     * all persistent stores.
     *
     * <p>The files are in {@code shardleaf/STORE} in the task's directory, so {@code cleanUp()} and Kafka's own wiping
     * remove them. Only their owner can read them. A commit writes to the operating system, and a close also syncs.
     * Both fail if the files have been deleted or replaced. A truncated or damaged file is logged, with its name and
     * the offset, to the {@link System.Logger} named {@code dev.shardleaf.kafka}.
     *
     * <p>Opening replays the log. For a moment, the store then needs as much memory as it did at its fullest since the
     * log was last rewritten. A store that filled the cap completely may need a larger cap to open.
     *
     * <p>If the store has no changelog, a close under at-least-once processing keeps uncommitted writes too.
     *
     * <p>After a switch from RocksDB, its files stay in the task's directory. The exception is exactly-once processing
     * without transactional stores, where Kafka wipes that directory.
     */
    public KeyValueBytesStoreSupplier persistentKeyValueStore(String name) {
        return StoreKind.PLAIN.supplier(name, context -> memory);
    }

    /**
     * Like {@link Stores#persistentTimestampedKeyValueStore}, which is what the DSL uses unless it is told otherwise.
     */
    public KeyValueBytesStoreSupplier persistentTimestampedKeyValueStore(String name) {
        return StoreKind.TIMESTAMPED.supplier(name, context -> memory);
    }

    /** Like {@link Stores#persistentTimestampedKeyValueStoreWithHeaders}. */
    public KeyValueBytesStoreSupplier persistentTimestampedKeyValueStoreWithHeaders(String name) {
        return StoreKind.WITH_HEADERS.supplier(name, context -> memory);
    }

    /**
     * Returns the settings that make these stores the DSL's default for key-value stores. Add them to the application's
     * settings. Window and session stores stay with RocksDB. This also works with a {@code StreamsBuilder} that has a
     * {@code TopologyConfig}, as Spring Kafka's does. Each store uses the cap in the settings of the application that
     * opens it.
     */
    public Map<String, Object> dslConfig() {
        return Map.of(
                StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG,
                ShardleafDslStoreSuppliers.class,
                ShardleafDslStoreSuppliers.STORES_CONFIG,
                this);
    }

    /** Returns the bytes of the pages that the open stores use. */
    public long usedBytes() {
        return memory.usedBytes();
    }

    /** Returns the bytes taken from the system, which never pass the cap. */
    public long reservedBytes() {
        return memory.reservedBytes();
    }

    /** Checks every page of the open stores, and throws on damage. Writers wait meanwhile. */
    public void verify() {
        memory.verify();
    }

    SharedMemory memory() {
        return memory;
    }

    /** A Kafka that keeps the offsets itself would trust them over a store that has gone back to its last commit. */
    private static void checkKafkaVersion() {
        try {
            StateStore.class.getMethod("committedOffset", TopicPartition.class);
            ReadOnlyKeyValueStore.class.getMethod("readOnly", IsolationLevel.class);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(
                    "This Kafka Streams is too old for Shardleaf's stores. Use 4.4 or later; if a BOM such as Spring Boot's pins it, override that version.",
                    e);
        }
    }
}
