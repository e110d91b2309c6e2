package dev.shardleaf.internal;

import dev.shardleaf.Loader;
import dev.shardleaf.LoaderOptions;
import dev.shardleaf.PartialLoadException;
import dev.shardleaf.WriteStats;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.load.Destination;
import dev.shardleaf.internal.load.Dispatcher;
import java.time.Duration;
import java.time.Instant;
import java.util.AbstractList;
import java.util.List;

/** A {@link Loader}. Rows are encoded on the caller's thread, under no lock, so a bad one fails only its own call. */
public final class TypedLoader<K, V> implements Loader<K, V> {
    private static final Encoders ENCODERS = new Encoders();

    private final Schema<K, V> schema;
    private final Destination destination;
    private final Dispatcher dispatcher;
    private volatile boolean closed;

    TypedLoader(Schema<K, V> schema, LoaderOptions options) {
        this.schema = schema;
        this.destination = new Destination(schema.table(), options.isolated());
        this.dispatcher = new Dispatcher(destination, options);
        checkUsable();
    }

    @Override
    public void put(K key, V value) {
        add(key, value, schema.table().defaultDeadline());
    }

    @Override
    public void put(K key, V value, Duration timeToLive) {
        add(key, value, schema.deadlineAfter(timeToLive));
    }

    @Override
    public void put(K key, V value, Instant deadline) {
        add(key, value, schema.deadlineAt(deadline));
    }

    @Override
    public void remove(K key) {
        checkUsable();
        if (destination.onlyAbsent) {
            throw new IllegalStateException("An isolated loader only adds absent keys. Remove with another loader.");
        }
        RowEncoder encoder = ENCODERS.borrow();
        schema.addKey(encoder, key);
        dispatch(encoder);
    }

    @Override
    public void endGroup() {
        checkUsable();
        dispatcher.endGroup();
    }

    @Override
    public WriteStats stats() {
        Closures.admitWrite(schema.table().pool());
        return new WriteFigures(dispatcher.currentBytes(), dispatcher.peakBytes());
    }

    @Override
    public void flush() {
        checkUsable();
        dispatcher.flush();
        throwIfFailed();
        schema.table().journal().sync();
    }

    @Override
    public long rowsRolledBack() {
        return destination.rolledBack.sum();
    }

    @Override
    public void close() {
        Closures.admitWrite(schema.table().pool());
        boolean first = !closed;
        closed = true;
        dispatcher.finish();
        if (first) {
            throwIfFailed();
            schema.table().journal().sync();
        }
    }

    private void add(K key, V value, long deadline) {
        checkUsable();
        RowEncoder encoder = ENCODERS.borrow();
        schema.addPut(encoder, key, value, deadline);
        dispatch(encoder);
    }

    private void dispatch(RowEncoder encoder) {
        boolean taken = dispatcher.add(encoder.rows());
        ENCODERS.giveBack(encoder);
        if (!taken) {
            throwIfFailed();
            throw closedLoader();
        }
    }

    private void checkUsable() {
        Closures.admitWrite(schema.table().pool());
        if (closed) {
            throw closedLoader();
        }
        throwIfFailed();
        schema.table().checkOpen();
    }

    private void throwIfFailed() {
        if (destination.hasFailed()) {
            List<K> unwritten = decodedKeys(schema, dispatcher.finish());
            RuntimeException failure = destination.describeFailure();
            schema.table().acknowledgeDespite(failure);
            failure.addSuppressed(new PartialLoadException(destination.applied.sum(), unwritten));
            throw failure;
        }
    }

    /** A view, because every waiting thread gets an exception, and few will read its keys. */
    private static <K> List<K> decodedKeys(Schema<K, ?> schema, RowList keys) {
        return new AbstractList<>() {
            @Override
            public K get(int index) {
                return schema.key(keys, index);
            }

            @Override
            public int size() {
                return keys.size();
            }
        };
    }

    private static IllegalStateException closedLoader() {
        return new IllegalStateException("The loader is closed. Ask the table for a new one.");
    }
}
