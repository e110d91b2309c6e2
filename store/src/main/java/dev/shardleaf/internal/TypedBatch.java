package dev.shardleaf.internal;

import dev.shardleaf.Batch;
import dev.shardleaf.internal.raw.RawTable;
import dev.shardleaf.internal.raw.WriteScope;
import java.util.concurrent.atomic.AtomicBoolean;

/** A {@link Batch}, which keeps a write scope of its own, so that reusing it allocates nothing. */
public final class TypedBatch<K, V> implements Batch<K, V> {
    private final Schema<K, V> schema;
    private final WriteScope scope = new WriteScope();

    /** Pages trust the rows that they are given, so a second thread is turned away rather than left to race. */
    private final AtomicBoolean busy = new AtomicBoolean();

    TypedBatch(Schema<K, V> schema) {
        this.schema = schema;
    }

    @Override
    public Batch<K, V> put(K key, V value) {
        claim();
        try {
            schema.addPut(scope.encoder(), key, value);
            return this;
        } finally {
            busy.setRelease(false);
        }
    }

    @Override
    public Batch<K, V> remove(K key) {
        claim();
        try {
            schema.addKey(scope.encoder(), key);
            return this;
        } finally {
            busy.setRelease(false);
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
    public void clear() {
        claim();
        scope.clear();
        busy.setRelease(false);
    }

    void writeTo(RawTable table) {
        if (table != schema.table()) {
            throw new IllegalArgumentException("The batch was made for another table, '%s'. Use this one's newBatch()."
                    .formatted(schema.table().name()));
        }
        claim();
        try {
            scope.overwrite(table);
        } finally {
            busy.setRelease(false);
        }
    }

    private void claim() {
        if (!busy.compareAndSet(false, true)) {
            throw new IllegalStateException("The batch is in use. It serves one thread at a time: give each its own.");
        }
    }
}
