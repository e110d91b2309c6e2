package dev.shardleaf.infinispan;

import dev.shardleaf.Batch;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Applies writes to a cache's table in their order, as batches, and leaves in each write its own outcome. Thread-safe.
 * It waits for the disk if the store has one.
 *
 * <p>A write to a segment that was removed succeeds and does nothing, as in Infinispan's own stores. The node no longer
 * owns the key, and a row kept now would come back stale with the segment.
 */
final class BatchWriter {
    static final int BATCH_BYTES = 1 << 20;

    private final Store store;
    private final Table<byte[], byte[]> table;
    private final AtomicReference<@Nullable Batch<byte[], byte[]>> spareBatch = new AtomicReference<>();

    /** Held from checking whose a digest is until it is written. */
    private final Object digestLock = new Object();

    BatchWriter(Store store, Table<byte[], byte[]> table) {
        this.store = store;
        this.table = table;
    }

    void write(List<Write> writes) {
        if (!hasDigests(writes)) {
            writeInBatches(writes);
            return;
        }
        synchronized (digestLock) {
            writeInBatches(withoutCollisions(writes));
        }
    }

    private static boolean hasDigests(List<Write> writes) {
        for (Write write : writes) {
            if (write.key.whole() != null) {
                return true;
            }
        }
        return false;
    }

    /** A digest belongs to the key that has it first. No other key may replace or remove its entry. */
    private List<Write> withoutCollisions(List<Write> writes) {
        List<Write> allowed = new ArrayList<>();
        Map<RowKey, byte[]> written = new HashMap<>();
        for (Write write : writes) {
            RowKey digest = new RowKey(write.key.row());
            byte[] held = write.key.whole() == null ? null : written.computeIfAbsent(digest, unused -> stored(write));
            if (held == null || write.key.owns(held)) {
                allowed.add(write);
                if (write.value != null) {
                    written.put(digest, write.value);
                }
            } else if (write.value == null) {
                write.found = false;
            } else {
                write.failure = new IllegalArgumentException(
                        "This long key has the same digest as another, whose entry was kept. Use another key.");
            }
        }
        return allowed;
    }

    private byte @Nullable [] stored(Write write) {
        return Segments.get(table, write.key.row());
    }

    private void writeInBatches(List<Write> writes) {
        for (int from = 0, to = 0; from < writes.size(); from = to) {
            for (long bytes = 0; to < writes.size() && bytes < BATCH_BYTES; to++) {
                bytes += writes.get(to).bytes();
            }
            if (to - from == 1) {
                writeAlone(writes.get(from));
            } else {
                writeTogether(writes.subList(from, to));
            }
        }
    }

    private void writeAlone(Write write) {
        try {
            write.applyTo(table);
        } catch (PartitionStateException segmentRemoved) {
            write.found = false;
        } catch (RuntimeException e) {
            write.failure = e;
        }
    }

    private void writeTogether(List<Write> writes) {
        Batch<byte[], byte[]> batch = Objects.requireNonNullElseGet(spareBatch.getAndSet(null), table::newBatch);
        List<Write> added = new ArrayList<>(writes.size());
        try {
            for (Write write : writes) {
                if (Segments.isOwned(table, write.key.row()) && add(write, batch)) {
                    added.add(write);
                }
            }
            writeOrSplit(batch, added);
        } catch (RuntimeException e) {
            // The disk has failed, so even what shows in memory is not acknowledged.
            writes.forEach(write -> write.failure = e);
        } finally {
            batch.clear();
            spareBatch.set(batch);
        }
    }

    private static boolean add(Write write, Batch<byte[], byte[]> batch) {
        try {
            write.addTo(batch);
            return true;
        } catch (IllegalArgumentException tooLarge) {
            write.failure = tooLarge;
            return false;
        }
    }

    /** One write that finds no room must not fail its neighbours, so what the batch left is tried one by one. */
    private void writeOrSplit(Batch<byte[], byte[]> batch, List<Write> writes) {
        try {
            table.write(batch);
        } catch (StoreFullException | PartitionStateException refused) {
            // A batch that throws promises nothing about the disk for the part that it applied.
            store.sync();
            for (int i = 0; i < writes.size(); i++) {
                if (!batch.applied(i)) {
                    writeAlone(writes.get(i));
                }
            }
        }
    }
}
