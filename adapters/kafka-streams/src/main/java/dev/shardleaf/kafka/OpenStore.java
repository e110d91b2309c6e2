package dev.shardleaf.kafka;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateStore;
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
    private final Failures failures;
    private final Rows rows;
    private final Iterators iterators;
    private final @Nullable Persistence files;
    private final Position position;
    private boolean loaded;
    private boolean closed;

    OpenStore(
            Object monitor,
            String name,
            StoreKind kind,
            SharedMemory memory,
            StateStoreContext context,
            StateStore root) {
        this.name = name;
        this.context = context;
        this.settings = HostSettings.of(context);
        // Kafka's cache, and its wrappers of the DSL's stores, answer queries without telling the store their level.
        if (settings.transactionalStores() && settings.queriesReadCommitted()) {
            throw new ConfigException(("Store '%s' cannot hide uncommitted writes from queries. "
                            + "Set %s to READ_UNCOMMITTED, or give the store one of Kafka's own suppliers.")
                    .formatted(name, StreamsConfig.DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_CONFIG));
        }
        String owner = "Store '%s' of task %s".formatted(name, context.taskId());
        this.failures = new Failures(owner, settings, context, root);
        this.rows = new Rows(memory, owner);
        this.iterators = new Iterators(monitor, name, rows, failures);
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
            if (files != null && files.isDecided() && !settings.onlyWantsOffsets()) {
                load();
            }
        } catch (Throwable e) {
            close();
            throw e;
        }
    }

    Failures failures() {
        return failures;
    }

    StateStoreContext context() {
        return context;
    }

    Position position() {
        return position;
    }

    byte @Nullable [] get(byte[] key) {
        beforeRead();
        return rows.get(key);
    }

    long size() {
        beforeRead();
        return rows.size();
    }

    KeyValueIterator<Bytes, byte[]> scan(Span span) {
        beforeRead();
        return iterators.open(span);
    }

    void put(byte[] key, byte @Nullable [] value) {
        failures.checkWritable();
        try {
            beforeChange();
            iterators.beforeChangeOf(key);
            rows.put(key, value);
            record(key, value);
        } catch (RuntimeException e) {
            throw fail(e);
        }
        StoreQueryUtils.updatePosition(position, context);
    }

    void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        failures.checkWritable();
        try {
            beforeChange();
            entries.forEach(entry -> iterators.beforeChangeOf(entry.key.get()));
            rows.putAllOrNone(entries);
            entries.forEach(entry -> record(entry.key.get(), entry.value));
        } catch (RuntimeException e) {
            throw fail(e);
        }
        StoreQueryUtils.updatePosition(position, context);
    }

    void restore(Collection<ConsumerRecord<byte[], byte[]>> records) {
        failures.checkWritable();
        try {
            beforeChange();
            records.forEach(record -> iterators.beforeChangeOf(record.key()));
            rows.putAll(records, ConsumerRecord::key, ConsumerRecord::value);
            records.forEach(record -> record(record.key(), record.value()));
        } catch (RuntimeException e) {
            // A part may be in the rows. Kafka gives the task up, so it is not worth the reads that an undo needs.
            throw fail(
                    e instanceof BrokenStoreException
                            ? e
                            : new BrokenStoreException(String.valueOf(e.getMessage()), e));
        }
        if (settings.changelogHasPositions()) {
            records.forEach(record ->
                    ChangelogRecordDeserializationHelper.applyChecksAndUpdatePosition(record, true, position));
        }
    }

    @Nullable
    Long committedOffset(TopicPartition changelog) {
        failures.checkReadable();
        try {
            return files == null ? null : files.committedOffset(changelog);
        } catch (RuntimeException e) {
            throw fail(e);
        }
    }

    /** Throws if the task's input must not be committed. */
    void checkNothingIsLost() {
        failures.checkWritable();
        try {
            if (files != null) {
                files.checkPresent();
            }
        } catch (RuntimeException e) {
            throw fail(e);
        }
    }

    void commit(Map<TopicPartition, Long> offsets) {
        if (!failures.allowCommit()) {
            return;
        }
        try {
            // Kafka may lose what the commit of a global store throws, so its waiting writes are left to the next read.
            if (!failures.isGlobal()) {
                rows.settle();
            }
            if (files != null) {
                files.commit(offsets);
            }
        } catch (RuntimeException e) {
            throw fail(e);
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
        if (closed) {
            return;
        }
        closed = true;
        iterators.closeAll();
        try {
            if (files != null) {
                files.close();
            }
        } finally {
            rows.close();
        }
    }

    /** A broken store gives its memory back at once, because Kafka does not always close a global one that has failed. */
    private RuntimeException fail(RuntimeException failure) {
        RuntimeException reported = failures.note(failure);
        if (failures.isBroken()) {
            try {
                close();
            } catch (RuntimeException e) {
                reported.addSuppressed(e);
            }
        }
        return reported;
    }

    private void record(byte[] key, byte @Nullable [] value) {
        if (files != null) {
            files.record(key, value);
        }
    }

    /** Tidying can fail, so it comes first: Kafka leaves a write that throws out of the changelog. */
    private void beforeChange() {
        load();
        if (files != null) {
            files.tidy();
        }
    }

    /** Does all that can fail in a read. */
    private void beforeRead() {
        failures.checkReadable();
        try {
            load();
            rows.settle();
        } catch (RuntimeException e) {
            throw fail(e);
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
