package dev.shardleaf.kafka;

import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.ChangelogRecordDeserializationHelper;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.internals.StoreQueryUtils;
import org.jspecify.annotations.Nullable;

/**
 * A state store from its initialisation to its close. Every change goes first to the open iterators, then to the rows, and
 * then to the files, if there are any. Callers hold the store's monitor.
 */
final class OpenStore {
    private final String name;
    private final StateStoreContext context;
    private final HostSettings settings;
    private final Rows rows;
    private final Iterators iterators;
    private final @Nullable Persistence files;
    private final Position position;
    private boolean loaded;

    OpenStore(Object monitor, String name, StoreKind kind, SharedMemory memory, StateStoreContext context) {
        this.name = name;
        this.context = context;
        this.settings = HostSettings.of(context);
        this.rows = new Rows(memory, "Store '%s' of task %s".formatted(name, context.taskId()));
        this.iterators = new Iterators(monitor, name, rows);
        try {
            this.files = kind == StoreKind.IN_MEMORY
                    ? null
                    : new Persistence(
                            context.stateDir().toPath().resolve("shardleaf").resolve(name), kind, rows, settings);
        } catch (Throwable e) {
            rows.close();
            throw e;
        }
        this.position = files == null ? Position.emptyPosition() : files.position();
        try {
            if (!settings.onlyWantsOffsets()) {
                load();
            }
        } catch (Throwable e) {
            close();
            throw e;
        }
    }

    StateStoreContext context() {
        return context;
    }

    Position position() {
        return position;
    }

    byte @Nullable [] get(byte[] key) {
        beforeUse();
        return rows.get(key);
    }

    long size() {
        beforeUse();
        return rows.size();
    }

    KeyValueIterator<Bytes, byte[]> scan(Span span) {
        beforeUse();
        return iterators.open(span);
    }

    void put(byte[] key, byte @Nullable [] value) {
        beforeChange();
        iterators.beforeChangeOf(key);
        rows.put(key, value);
        if (files != null) {
            files.record(key, value);
        }
        StoreQueryUtils.updatePosition(position, context);
    }

    <T> void putAll(Collection<T> items, Function<T, byte[]> keyOf, Function<T, byte @Nullable []> valueOf) {
        write(items, keyOf, valueOf);
        StoreQueryUtils.updatePosition(position, context);
    }

    void restore(Collection<ConsumerRecord<byte[], byte[]>> records) {
        write(records, ConsumerRecord::key, ConsumerRecord::value);
        if (settings.changelogHasPositions()) {
            records.forEach(record ->
                    ChangelogRecordDeserializationHelper.applyChecksAndUpdatePosition(record, true, position));
        }
    }

    @Nullable
    Long committedOffset(TopicPartition changelog) {
        return files == null ? null : files.committedOffset(changelog);
    }

    void commit(Map<TopicPartition, Long> offsets) {
        rows.settle();
        if (files != null) {
            files.commit(offsets);
        }
    }

    void checkOffers(IsolationLevel level) {
        if (level == IsolationLevel.READ_COMMITTED && settings.transactionalStores()) {
            throw new UnsupportedOperationException(("Store '%s' cannot hide uncommitted writes from queries. "
                            + "Query it with READ_UNCOMMITTED, or give it one of Kafka's own suppliers.")
                    .formatted(name));
        }
    }

    void close() {
        iterators.closeAll();
        try {
            if (files != null) {
                files.close();
            }
        } finally {
            rows.close();
        }
    }

    private <T> void write(Collection<T> items, Function<T, byte[]> keyOf, Function<T, byte @Nullable []> valueOf) {
        beforeChange();
        if (iterators.areAnyOpen()) {
            items.forEach(item -> iterators.beforeChangeOf(keyOf.apply(item)));
        }
        rows.putAll(items, keyOf, valueOf, item -> {
            if (files != null) {
                files.record(keyOf.apply(item), valueOf.apply(item));
            }
        });
    }

    /** Tidying can fail, so it comes first: Kafka leaves a write that throws out of the changelog. */
    private void beforeChange() {
        beforeUse();
        if (files != null) {
            files.tidy();
        }
    }

    /** Once the disk has failed, the rows may have a change that is in neither the files nor the changelog. */
    private void beforeUse() {
        if (files != null) {
            files.checkSound();
            load();
        }
    }

    private void load() {
        if (!loaded && files != null) {
            files.load();
            rows.settle();
            loaded = true;
        }
    }
}
