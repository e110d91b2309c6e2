package dev.shardleaf.internal;

import dev.shardleaf.Batch;
import dev.shardleaf.WriteStats;
import dev.shardleaf.core.internal.sync.OneThread;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.WriteScope;
import java.time.Duration;
import java.time.Instant;

/** A {@link Batch}, which keeps a write scope of its own, so that reusing it allocates nothing. */
public final class TypedBatch<K, V> implements Batch<K, V> {
    private final Schema<K, V> schema;
    private final WriteScope scope = new WriteScope();
    private final OneThread user = new OneThread("batch");

    TypedBatch(Schema<K, V> schema) {
        this.schema = schema;
    }

    @Override
    public Batch<K, V> put(K key, V value) {
        return add(key, value, schema.table().defaultDeadline());
    }

    @Override
    public Batch<K, V> put(K key, V value, Duration timeToLive) {
        return add(key, value, schema.deadlineAfter(timeToLive));
    }

    @Override
    public Batch<K, V> put(K key, V value, Instant deadline) {
        return add(key, value, schema.deadlineAt(deadline));
    }

    @Override
    public Batch<K, V> remove(K key) {
        try (var claim = claim()) {
            schema.addKey(scope.encoder(), key);
            return this;
        }
    }

    @Override
    public int size() {
        return scope.rows().size();
    }

    @Override
    public boolean applied(int position) {
        if (position < 0 || position >= size()) {
            throw new IllegalArgumentException(
                    "The batch has %d operations, and none at %d. Count from 0.".formatted(size(), position));
        }
        return scope.isApplied(position);
    }

    @Override
    public WriteStats stats() {
        return new WriteFigures(scope.heapBytes(), scope.peakBytes(schema.table()));
    }

    @Override
    public void clear() {
        try (var claim = user.claim()) {
            scope.clear();
        }
    }

    void writeTo(RawTable table) {
        if (table != schema.table()) {
            throw new IllegalArgumentException("The batch was made for another table, '%s'. Use this one's newBatch()."
                    .formatted(schema.table().name()));
        }
        try (var claim = user.claim()) {
            scope.overwrite(table);
        }
    }

    private Batch<K, V> add(K key, V value, long deadline) {
        try (var claim = claim()) {
            schema.addPut(scope.encoder(), key, value, deadline);
            return this;
        }
    }

    private OneThread claim() {
        schema.table().checkOpen();
        return user.claim();
    }
}
