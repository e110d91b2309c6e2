package dev.shardleaf.internal;

import dev.shardleaf.BulkLoad;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.OneThread;
import dev.shardleaf.internal.bulk.Feeder;
import dev.shardleaf.internal.bulk.OpenLoad;
import dev.shardleaf.internal.threads.Abandoned;
import java.io.Writer;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.time.Instant;

/** A {@link BulkLoad}: encodes its rows, and rolls it back if the user lets go of it and of all its writers. */
public final class TypedBulkLoad<K, V> implements BulkLoad<K, V> {
    private final Schema<K, V> schema;
    private final OpenLoad load;
    private final Cleaner.Cleanable rollback;

    TypedBulkLoad(Schema<K, V> schema, OnDuplicate onDuplicate) {
        this.schema = schema;
        this.load = new OpenLoad(schema.table(), onDuplicate);
        this.rollback = Abandoned.CLEANER.register(this, load::discard);
    }

    @Override
    public Writer<K, V> writer() {
        return new TypedWriter();
    }

    /** Returns a writer for rows that are bytes already. The caller must keep hold of this load. */
    public Feeder newFeeder() {
        return load.newFeeder();
    }

    @Override
    public long commit() {
        return commit(Runtime.getRuntime().availableProcessors());
    }

    @Override
    public long commit(int threads) {
        if (threads < 1) {
            throw new IllegalArgumentException("The thread count is %d. Use 1 or more.".formatted(threads));
        }
        try {
            return load.commit(threads);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public void close() {
        Closures.admitWrite(schema.table().pool());
        rollback.clean();
    }

    /** A {@link BulkLoad.Writer}, which keeps hold of its load. */
    public final class TypedWriter implements Writer<K, V> {
        private final Feeder feeder = load.newFeeder();
        private final OneThread user = new OneThread("writer");
        private long nextOrdinal;

        @Override
        public void put(K key, V value) {
            put(key, value, nextOrdinal);
        }

        @Override
        public void put(K key, V value, long ordinal) {
            add(key, value, ordinal, schema.table().defaultDeadline());
        }

        @Override
        public void put(K key, V value, Instant deadline) {
            put(key, value, nextOrdinal, deadline);
        }

        @Override
        public void put(K key, V value, long ordinal, Instant deadline) {
            add(key, value, ordinal, schema.deadlineAt(deadline));
        }

        private void add(K key, V value, long ordinal, long deadline) {
            if (ordinal < 0 || ordinal > MAX_ORDINAL) {
                throw new IllegalArgumentException(
                        "The ordinal is %d. Use one from 0 to %d.".formatted(ordinal, MAX_ORDINAL));
            }
            try (var claim = user.claim()) {
                schema.addPut(feeder.encoder(), key, value, deadline);
                feeder.take(ordinal);
                nextOrdinal = ordinal + 1;
            }
        }

        @Override
        public void close() {
            try (var claim = user.claim()) {
                feeder.close();
            }
        }
    }
}
