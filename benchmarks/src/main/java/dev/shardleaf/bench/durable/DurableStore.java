package dev.shardleaf.bench.durable;

import org.jspecify.annotations.Nullable;

/** A contender that logs its writes. Only {@link #put} is called from several threads. */
public interface DurableStore {
    /** Opens the store. Each write is synced before it returns, or else handed to the operating system. */
    void open(boolean synced) throws Exception;

    void put(long key, byte[] value) throws Exception;

    /** Adds a row to the batch. The caller then reuses the array. */
    void add(long key, byte[] value) throws Exception;

    /** Writes the batch, and empties it. */
    void write() throws Exception;

    byte @Nullable [] get(long key) throws Exception;

    /** Finishes the flushes, compactions or checkpoints that the writes have made due, and closes the store. */
    void settleAndClose() throws Exception;
}
