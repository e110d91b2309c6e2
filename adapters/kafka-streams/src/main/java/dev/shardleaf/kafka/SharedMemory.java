package dev.shardleaf.kafka;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Lends tables of one Shardleaf store, which is opened for the first of them and closed after the last. Thread-safe. */
final class SharedMemory {
    /** Compacting moves the rows of other tasks, so it waits until it can give most of the memory back. */
    private static final int RESERVED_OVER_USED_TO_COMPACT = 4;
    /** Bounds the heap that the waiting writes of all stores take. See {@link Rows}. */
    private static final long MAX_WAITING_BYTES = 16 << 20;

    private final long maxBytes;
    private final Store.Builder builder;
    private final AtomicLong allowanceLeft;
    private volatile @Nullable Store store;
    private long tablesLent;

    SharedMemory(long maxBytes) {
        this.maxBytes = maxBytes;
        this.builder = Store.builder().maxMemory(maxBytes);
        this.allowanceLeft = new AtomicLong(Math.min(MAX_WAITING_BYTES, maxBytes / 32));
    }

    long maxBytes() {
        return maxBytes;
    }

    synchronized Table<byte[], byte[]> lend() {
        if (store == null) {
            store = builder.open();
        }
        return store.table("state-" + tablesLent++, Codecs.BYTES, Codecs.BYTES);
    }

    synchronized void takeBack(Table<byte[], byte[]> table) {
        Store open = lender();
        open.dropTable(table.name());
        if (open.tableNames().isEmpty()) {
            store = null;
            open.close();
        } else if (reservedBytes() > RESERVED_OVER_USED_TO_COMPACT * usedBytes()) {
            open.compact();
        }
    }

    /** Returns whether writes of so many more bytes may wait, until they are given to {@link #endAllowance}. */
    boolean tryAllowance(long bytes) {
        return isFarFromCap() && allowanceLeft.getAndUpdate(left -> left < bytes ? left : left - bytes) >= bytes;
    }

    void endAllowance(long bytes) {
        allowanceLeft.addAndGet(bytes);
    }

    /** Returns whether the free pages would hold all writes that can be waiting, four times over. */
    boolean isFarFromCap() {
        return lender().stats().usedBytes() < maxBytes - maxBytes / 8;
    }

    long usedBytesOf(Table<byte[], byte[]> table) {
        return lender().tableStats(table.name()).orElseThrow().usedBytes();
    }

    synchronized long usedBytes() {
        return store == null ? 0 : store.stats().usedBytes();
    }

    synchronized long reservedBytes() {
        return store == null ? 0 : store.stats().reservedBytes();
    }

    synchronized void verify() {
        if (store != null) {
            store.verify();
        }
    }

    /** Needs no lock, and so waits for no compaction: the caller holds a table, which keeps the store open. */
    private Store lender() {
        return Objects.requireNonNull(store);
    }
}
