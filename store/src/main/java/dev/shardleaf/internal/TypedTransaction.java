package dev.shardleaf.internal;

import dev.shardleaf.ConflictException;
import dev.shardleaf.Cursor;
import dev.shardleaf.Range;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Table;
import dev.shardleaf.Transaction;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.OneThread;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.snapshot.TransactionCommit;
import dev.shardleaf.internal.snapshot.WriteSet;
import dev.shardleaf.internal.write.AtomicWrite;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Transaction}: encodes its writes into a set for each table, and lays those over its reads. */
public final class TypedTransaction extends SnapshotReads implements Transaction {
    private static final int MAX_BYTES = Math.min(AtomicWrite.MAX_BYTES, RowBuffer.MAX_BATCH_BYTES);
    private static final int MAX_ATTEMPTS = 100;
    private static final long FIRST_PAUSE_NANOS = 10_000;
    private static final int DOUBLINGS = 10;

    private final OneThread user = new OneThread("transaction");
    private final PagePool pool;
    private long writtenBytes;

    TypedTransaction(Catalog catalog) {
        super(catalog, "transaction", false);
        pool = catalog.pool();
    }

    /** Runs work until it commits. Only the commit's own conflict leads to another attempt: one from the work is some other transaction's. */
    static <T extends @Nullable Object> T run(Catalog catalog, Function<? super Transaction, ? extends T> work) {
        Objects.requireNonNull(work, "work");
        for (int attempt = 1; ; attempt++) {
            try (TypedTransaction transaction = new TypedTransaction(catalog)) {
                T result = work.apply(transaction);
                try {
                    if (!transaction.snapshot.isClosed()) {
                        transaction.commit();
                    }
                    return result;
                } catch (ConflictException e) {
                    if (attempt == MAX_ATTEMPTS) {
                        e.addSuppressed(new ShardleafException("It lost " + MAX_ATTEMPTS + " times in a row."));
                        throw e;
                    }
                }
            }
            // A random pause, so that the losers do not all meet again.
            LockSupport.parkNanos(
                    ThreadLocalRandom.current().nextLong(FIRST_PAUSE_NANOS << Math.min(attempt, DOUBLINGS)));
        }
    }

    @Override
    public <K, V> @Nullable V get(Table<K, V> table, K key) {
        try (var claim = user.claim()) {
            return super.get(table, key);
        }
    }

    @Override
    public <K, V> List<@Nullable V> getAll(Table<K, V> table, List<? extends K> keys) {
        try (var claim = user.claim()) {
            return super.getAll(table, keys);
        }
    }

    @Override
    public <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range) {
        try (var claim = user.claim()) {
            return super.scan(table, range);
        }
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value) {
        write(table, (schema, encoder) -> schema.addPut(encoder, key, value));
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value, Duration timeToLive) {
        write(table, (schema, encoder) -> schema.addPut(encoder, key, value, schema.deadlineAfter(timeToLive)));
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value, Instant deadline) {
        write(table, (schema, encoder) -> schema.addPut(encoder, key, value, schema.deadlineAt(deadline)));
    }

    @Override
    public <K, V> void putAll(Table<K, V> table, Map<? extends K, ? extends V> entries) {
        write(
                table,
                (schema, encoder) -> entries.forEach((key, value) -> {
                    schema.addPut(encoder, key, value);
                    checkSize(encoder.rows().bytes());
                }));
    }

    @Override
    public <K, V> void removeAll(Table<K, V> table, Collection<? extends K> keys) {
        write(
                table,
                (schema, encoder) -> keys.forEach(key -> {
                    schema.addKey(encoder, key);
                    checkSize(encoder.rows().bytes());
                }));
    }

    @Override
    public void commit() {
        Closures.admitWrite(pool);
        try (var claim = user.claim()) {
            try {
                snapshot.checkOpen();
                writes.values().removeIf(set -> set.rows.size() == 0);
                TransactionCommit.run(snapshot, writes);
            } finally {
                end();
            }
        }
    }

    @Override
    public void close() {
        try (var claim = user.claim()) {
            end();
        }
    }

    /** Keeps all the rows that {@code encode} appends, or none. */
    private <K, V> void write(Table<K, V> table, BiConsumer<Schema<K, V>, RowEncoder> encode) {
        Schema<K, V> schema = schemaOf(table);
        try (var claim = user.claim()) {
            schema.table().checkOpen();
            WriteSet set = writes.computeIfAbsent(schema.table(), raw -> new WriteSet(snapshot, schema.keyCodec()));
            RowBuffer rows = set.rows;
            writtenBytes -= rows.bytes();
            set.sweepIfDue();
            int rowsBefore = rows.size();
            try {
                encode.accept(schema, set.encoder);
                checkSize(rows.bytes());
            } catch (Throwable e) {
                rows.truncate(rowsBefore);
                throw e;
            } finally {
                writtenBytes += rows.bytes();
            }
        }
    }

    /** During a write, {@link #writtenBytes} leaves out the table that is being written. */
    private void checkSize(int tableBytes) {
        if (writtenBytes + tableBytes > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "The transaction's writes would be %,d bytes, and the limit is %,d. Split it, or use a bulk load."
                            .formatted(writtenBytes + tableBytes, MAX_BYTES));
        }
    }

    private void end() {
        snapshot.close();
        writes.clear();
    }
}
