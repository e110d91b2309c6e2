package dev.shardleaf.kafka;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;
import org.apache.kafka.streams.state.internals.StoreQueryUtils;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's view of a state store. Kafka may close one and initialise it again, so all of its state is in an
 * {@link OpenStore}. The stream thread, the restoring thread and queries all synchronize on this object.
 *
 * <p>It has no cache. It is a {@link CachedStateStore} only to get the call that Kafka makes before it commits a task's
 * input.
 */
class ShardleafKeyValueStore implements KeyValueStore<Bytes, byte[]>, CachedStateStore<byte[], byte[]> {
    private final String name;
    private final StoreKind kind;
    private final Function<StateStoreContext, SharedMemory> memory;
    private volatile @Nullable OpenStore open;
    /** Of the last opening. */
    private volatile @Nullable Failures failures;

    ShardleafKeyValueStore(String name, StoreKind kind, Function<StateStoreContext, SharedMemory> memory) {
        this.name = name;
        this.kind = kind;
        this.memory = memory;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean persistent() {
        return kind != StoreKind.IN_MEMORY;
    }

    @Override
    public boolean isOpen() {
        Failures last = failures;
        return open != null || (last != null && last.mustHideClose());
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        synchronized (this) {
            close();
            var opened = new OpenStore(this, name, kind, memory.apply(context), context, root);
            failures = opened.failures();
            open = opened;
        }
        try {
            context.register(root, (RecordBatchingStateRestoreCallback) this::restore);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public synchronized void close() {
        OpenStore closing = open;
        open = null;
        if (closing != null) {
            closing.close();
        }
    }

    @Override
    @SuppressWarnings("deprecation") // Kafka still asks, and keeps the offsets itself unless this is true.
    public boolean managesOffsets() {
        return persistent();
    }

    @Override
    public synchronized @Nullable Long committedOffset(TopicPartition changelog) {
        return open().committedOffset(changelog);
    }

    @Override
    public synchronized void commit(Map<TopicPartition, Long> changelogOffsets) {
        if (open != null) {
            open().commit(changelogOffsets);
        }
    }

    @Override
    public synchronized void flushCache() {
        if (open != null) {
            open().checkNothingIsLost();
        }
    }

    @Override
    public void clearCache() {}

    @Override
    public boolean setFlushListener(CacheFlushListener<byte[], byte[]> listener, boolean sendOldValues) {
        return false;
    }

    @Override
    public synchronized byte @Nullable [] get(Bytes key) {
        return open().get(bytesOf(key));
    }

    @Override
    public synchronized void put(Bytes key, byte @Nullable [] value) {
        open().put(bytesOf(key), value);
    }

    @Override
    public synchronized byte @Nullable [] putIfAbsent(Bytes key, byte @Nullable [] value) {
        byte[] present = get(key);
        if (present == null && value != null) {
            put(key, value);
        }
        return present;
    }

    @Override
    public synchronized void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        entries.forEach(entry -> Objects.requireNonNull(entry.key, "key"));
        open().putAll(entries);
    }

    @Override
    public synchronized byte @Nullable [] delete(Bytes key) {
        byte[] present = get(key);
        put(key, null);
        return present;
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> all() {
        return range(null, null);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> reverseAll() {
        return reverseRange(null, null);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to) {
        return scan(from, to, false);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> reverseRange(@Nullable Bytes from, @Nullable Bytes to) {
        return scan(from, to, true);
    }

    @Override
    public <S extends Serializer<P>, P> KeyValueIterator<Bytes, byte[]> prefixScan(P prefix, S serializer) {
        return scan(Span.startingWith(serializer.serialize(null, Objects.requireNonNull(prefix, "prefix"))));
    }

    @Override
    public synchronized long approximateNumEntries() {
        return open().size();
    }

    @Override
    public ReadOnlyKeyValueStore<Bytes, byte[]> readOnly(IsolationLevel level) {
        open().checkOffers(level);
        return this;
    }

    @Override
    public Position getPosition() {
        OpenStore current = open;
        return current == null ? Position.emptyPosition() : current.position();
    }

    @Override
    public synchronized <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
        OpenStore current = open;
        if (current == null) {
            QueryResult<R> failure = QueryResult.forFailure(FailureReason.STORE_EXCEPTION, notOpen());
            failure.setPosition(Position.emptyPosition());
            return failure;
        }
        // A copy, because Kafka locks the position that it gets, and its cache takes that lock before our monitor.
        return StoreQueryUtils.handleBasicQueries(
                query, bound, config, this, current.position().copy(), current.context());
    }

    private synchronized void restore(Collection<ConsumerRecord<byte[], byte[]>> records) {
        open().restore(records);
    }

    private KeyValueIterator<Bytes, byte[]> scan(@Nullable Bytes from, @Nullable Bytes to, boolean descending) {
        if (from != null && to != null && from.compareTo(to) > 0) {
            // Kafka's own stores log a warning here, which users search for and its test kit expects. So let one do
            // that.
            Stores.inMemoryKeyValueStore(name).get().range(from, to).close();
        }
        return scan(Span.between(from, to, descending));
    }

    private synchronized KeyValueIterator<Bytes, byte[]> scan(Span span) {
        return open().scan(span);
    }

    private OpenStore open() {
        OpenStore current = open;
        if (current == null) {
            Failures last = failures;
            throw last == null ? new InvalidStateStoreException(notOpen()) : last.closed(notOpen());
        }
        return current;
    }

    private String notOpen() {
        return "Store '%s' is not open; its task may have moved. Look the store up again.".formatted(name);
    }

    private static byte[] bytesOf(Bytes key) {
        return Objects.requireNonNull(key, "key").get();
    }
}
