package dev.shardleaf.kafka;

import dev.shardleaf.Batch;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/**
 * One state store's table. Keys may have any length, and a null value means that a key is absent or is to be removed.
 *
 * <p>Kafka restores a thousand records at a time and flushes its cache by single puts, but a much larger batch is
 * cheaper for each key. So consecutive writes wait in one batch, as far as {@link SharedMemory} allows, and every read
 * applies that batch first. No write waits near the cap, where the caller must learn at once whether it fits.
 */
final class Rows {
    /** Fewer writes in a row go straight to the table: one that follows a read finds its pages in the processor's cache. */
    private static final int WRITES_BEFORE_WAITING = 16;
    /** What a waiting row takes beside its key and value, for its header and its sorting. */
    private static final int ROW_OVERHEAD_BYTES = 64;

    private static final int ALLOWANCE_STEP_BYTES = 64 << 10;
    private static final int MAX_ALLOWANCE_BYTES = 3 << 20;
    /** A batch that has grown past this is not kept, since an instance may have thousands of stores. */
    private static final int MAX_KEPT_BATCH_BYTES = 256 << 10;

    private final SharedMemory memory;
    private final String owner;
    private final Table<byte[], byte[]> table;
    private final LongKeys longKeys;
    private Batch<byte[], byte[]> batch;
    private long waitingBytes;
    private long allowance;
    private int writesInARow;

    /** The owner is for messages. */
    Rows(SharedMemory memory, String owner) {
        this.memory = memory;
        this.owner = owner;
        this.table = memory.lend();
        this.longKeys = new LongKeys(table.maxKeyBytes());
        this.batch = table.newBatch();
    }

    byte @Nullable [] get(byte[] key) {
        settle();
        byte[] rowValue = table.get(longKeys.rowKey(key));
        return rowValue == null ? null : longKeys.value(key, rowValue);
    }

    SpanScan scan(Span span) {
        settle();
        return new SpanScan(table.scan(longKeys.rowKeys(span)), longKeys, span);
    }

    long size() {
        settle();
        return table.size();
    }

    /** Returns the memory that the rows take, those that wait included. */
    long usedBytes() {
        return memory.usedBytesOf(table) + waitingBytes;
    }

    void put(byte[] key, byte @Nullable [] value) {
        if (writesInARow < WRITES_BEFORE_WAITING) {
            writesInARow++;
        } else if (makeRoomToWait(bytesOf(key, value))) {
            add(key, value);
            return;
        }
        try {
            if (value == null) {
                table.remove(longKeys.rowKey(key));
            } else {
                table.put(longKeys.rowKey(key), longKeys.rowValue(key, value));
            }
        } catch (StoreFullException e) {
            throw full(e);
        }
    }

    /** Writes the items in one batch. If that fails, some of them may have been written. */
    <T> void putAll(Collection<T> items, Function<T, byte[]> keyOf, Function<T, byte @Nullable []> valueOf) {
        if (!letWait(items, keyOf, valueOf)) {
            writeNow(items, keyOf, valueOf);
        }
    }

    /** Like {@link #putAll}, but a failure leaves the rows as they were, or else is a {@link BrokenStoreException}. */
    void putAllOrNone(List<KeyValue<Bytes, byte[]>> entries) {
        if (letWait(entries, entry -> entry.key.get(), entry -> entry.value)) {
            return;
        }
        List<KeyValue<byte[], byte[]>> before = new ArrayList<>(entries.size());
        entries.forEach(entry -> before.add(KeyValue.pair(entry.key.get(), get(entry.key.get()))));
        try {
            writeNow(entries, entry -> entry.key.get(), entry -> entry.value);
        } catch (ProcessorStateException full) {
            putBack(before);
            throw full;
        }
    }

    /** Writes what waits. If that fails it goes on waiting, so that no read can miss it. */
    void settle() {
        if (allowance > 0) {
            writeBatch();
            dropBatch();
        }
        writesInARow = 0;
    }

    void close() {
        memory.endAllowance(allowance);
        memory.takeBack(table);
    }

    private <T> boolean letWait(
            Collection<T> items, Function<T, byte[]> keyOf, Function<T, byte @Nullable []> valueOf) {
        long bytes = 0;
        for (T item : items) {
            bytes += bytesOf(keyOf.apply(item), valueOf.apply(item));
        }
        if (!makeRoomToWait(bytes)) {
            return false;
        }
        writesInARow = WRITES_BEFORE_WAITING; // So that no single put overtakes these.
        items.forEach(item -> add(keyOf.apply(item), valueOf.apply(item)));
        return true;
    }

    private <T> void writeNow(Collection<T> items, Function<T, byte[]> keyOf, Function<T, byte @Nullable []> valueOf) {
        try {
            items.forEach(item -> add(keyOf.apply(item), valueOf.apply(item)));
            writeBatch();
        } finally {
            dropBatch();
        }
    }

    /** Removes the changed rows first, to make room for the old ones. Another store may take that room meanwhile. */
    private void putBack(List<KeyValue<byte[], byte[]>> before) {
        before.removeIf(row -> Arrays.equals(row.value, get(row.key)));
        try {
            writeNow(before, row -> row.key, row -> null);
            writeNow(before, row -> row.key, row -> row.value);
        } catch (ProcessorStateException stillFull) {
            throw new BrokenStoreException(String.valueOf(stillFull.getMessage()), stillFull);
        }
    }

    /** Returns whether so many more bytes may wait. If not, none does any longer. */
    private boolean makeRoomToWait(long bytes) {
        if (waitingBytes + bytes <= allowance) {
            return true;
        }
        long more = Math.max(bytes, ALLOWANCE_STEP_BYTES);
        if (allowance + more <= MAX_ALLOWANCE_BYTES && memory.tryAllowance(more)) {
            allowance += more;
            return true;
        }
        if (bytes <= allowance && memory.isFarFromCap()) {
            writeBatch();
            batch.clear();
            waitingBytes = 0;
            return true;
        }
        settle();
        return false;
    }

    private void add(byte[] key, byte @Nullable [] value) {
        if (value == null) {
            batch.remove(longKeys.rowKey(key));
        } else {
            batch.put(longKeys.rowKey(key), longKeys.rowValue(key, value));
        }
        waitingBytes += bytesOf(key, value);
    }

    private void writeBatch() {
        try {
            table.write(batch);
        } catch (StoreFullException e) {
            throw full(e);
        }
    }

    private void dropBatch() {
        batch.clear();
        if (batch.stats().currentBytes() > MAX_KEPT_BATCH_BYTES) {
            batch = table.newBatch();
        }
        memory.endAllowance(allowance);
        allowance = 0;
        waitingBytes = 0;
    }

    private static long bytesOf(byte[] key, byte @Nullable [] value) {
        return (long) ROW_OVERHEAD_BYTES + key.length + (value == null ? 0 : value.length);
    }

    private ProcessorStateException full(StoreFullException cause) {
        return new ProcessorStateException(
                ("%s has no room: the stores of this instance have filled their cap of %,d bytes. "
                                + "Nothing that was committed is lost. Raise the cap in ShardleafStores.withMaxMemory, or add instances.")
                        .formatted(owner, memory.maxBytes()),
                cause);
    }
}
