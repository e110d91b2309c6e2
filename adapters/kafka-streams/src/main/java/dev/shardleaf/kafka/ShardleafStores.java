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
 * Takes the place of the key-value suppliers of Kafka's {@link Stores}. All stores that come from one of these share
 * its cap on off-heap memory, so make one for an application instance. Thread-safe. It needs no closing: it holds
 * memory only while one of its stores is open.
 *
 * <pre>{@code
 * ShardleafStores stores = ShardleafStores.withMaxMemory(4L << 30);
 * words.groupByKey().count(Materialized.as(stores.persistentTimestampedKeyValueStore("counts")));
 * }</pre>
 */
public final class ShardleafStores {
    private final SharedMemory memory;

    private ShardleafStores(SharedMemory memory) {
        this.memory = memory;
    }

    /**
     * Returns suppliers whose stores together take at most this many bytes for their rows and indexes. A write that
     * does not fit fails with {@link ProcessorStateException}, and no exception handler can skip its record for that. Rows
     * are never evicted, and never live on the disk alone.
     *
     * @throws IllegalStateException if Kafka Streams is older than 4.4
     */
    public static ShardleafStores withMaxMemory(long bytes) {
        checkKafkaVersion();
        return new ShardleafStores(new SharedMemory(bytes));
    }

    /** Like {@link Stores#inMemoryKeyValueStore}: the store starts empty, and is restored from its changelog. */
    public KeyValueBytesStoreSupplier inMemoryKeyValueStore(String name) {
        return StoreKind.IN_MEMORY.supplier(name, context -> memory);
    }

    /**
     * Like {@link Stores#persistentKeyValueStore}: the store comes back from its task's directory as of its last
     * commit.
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
     * Returns the settings that make these the DSL's default for key-value stores. Add them to those of the
     * application. Window and session stores stay with RocksDB.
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
