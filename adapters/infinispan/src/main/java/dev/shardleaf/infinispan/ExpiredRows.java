package dev.shardleaf.infinispan;

import dev.shardleaf.Change;
import dev.shardleaf.ChangeListener;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Store;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import io.reactivex.rxjava3.core.Flowable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows that have expired, until Infinispan's reaper asks for them. Thread-safe.
 *
 * <p>Shardleaf frees an expired row within moments, while the reaper comes once a minute and wants the entry for its
 * listeners and indexes. So the rows wait here, on the heap and up to a limit. Listening costs a thread and slows writes
 * a little, so it begins only when the table may have a deadline.
 */
final class ExpiredRows implements ChangeListener<byte[], byte[]> {
    static final long MAX_BYTES = 32 << 20;

    private static final int OVERHEAD_BYTES = 128;
    private static final int REMEMBERED_REMOVALS = 10_000;

    private final Store store;
    private final Table<byte[], byte[]> table;
    private final LongSupplier clock;
    private final Runnable callReaper;
    private final Object subscribing = new Object();
    private volatile @Nullable Subscription subscription;

    /** The last expired value of each key. This object's lock guards it and all below. */
    private final Map<RowKey, byte[]> waiting = new LinkedHashMap<>();

    /** When Infinispan removed these keys. The news of an earlier expiry may still be on its way, and is then not wanted. */
    private final Map<RowKey, Long> removals = new LinkedHashMap<>();

    private long bytes;
    private boolean reaperCalled;
    private long dropped;
    private long nextWarning = 1;

    /** @param callReaper asks for an early {@link #take}, and does not wait for it */
    ExpiredRows(Store store, Table<byte[], byte[]> table, LongSupplier clock, Runnable callReaper) {
        this.store = store;
        this.table = table;
        this.clock = clock;
        this.callReaper = callReaper;
        if (table.size() > 0) {
            listen();
        }
    }

    void beforeWriting(List<Write> writes) {
        for (int i = 0; subscription == null && i < writes.size(); i++) {
            if (!writes.get(i).deadline.equals(Table.NEVER)) {
                listen();
            }
        }
    }

    /** Infinispan removes an entry that it has found expired in its own memory, and must not hear of that one twice. */
    void afterWriting(List<Write> writes) {
        for (int i = 0; subscription != null && i < writes.size(); i++) {
            if (writes.get(i).value == null) {
                forget(new RowKey(writes.get(i).key.row()));
            }
        }
    }

    /** Returns the keys and values of the rows that have expired by now, but for keys that have been put again. */
    Flowable<Map.Entry<byte[], byte[]>> take() {
        Subscription current = subscription;
        if (current != null) {
            store.removeExpired();
            current.flush();
        }
        return Flowable.fromIterable(waitingKeys())
                .mapOptional(this::takeIfStillGone)
                .doFinally(this::reaperHasLeft);
    }

    void close() {
        Subscription current = subscription;
        if (current != null) {
            current.close();
        }
    }

    @Override
    public void onChange(Change<byte[], byte[]> expiry) {
        byte[] value = Objects.requireNonNull(expiry.previous());
        if (add(new RowKey(expiry.key()), value, expiry.deadline().toEpochMilli())) {
            callReaper.run();
        }
    }

    @Override
    public void onLoss(ShardleafException cause) {
        subscription = null;
        Warnings.warn(
                "Infinispan has missed some expirations of cache '%s': %s".formatted(table.name(), cause.getMessage()));
    }

    private void listen() {
        synchronized (subscribing) {
            if (subscription == null) {
                subscription = table.listen(Set.of(Change.Cause.EXPIRED), this);
            }
        }
    }

    private Optional<Map.Entry<byte[], byte[]>> takeIfStillGone(RowKey key) {
        byte[] rowKey = key.bytes();
        return Optional.ofNullable(remove(key))
                .filter(value -> Segments.isOwned(table, rowKey) && Segments.get(table, rowKey) == null)
                .map(value -> Map.entry(rowKey, value));
    }

    /** Returns whether it is time to call the reaper. */
    private synchronized boolean add(RowKey key, byte[] value, long deadline) {
        if (removals.getOrDefault(key, Long.MIN_VALUE) >= deadline) {
            return false;
        }
        remove(key);
        if (bytes + bytesOf(key, value) <= MAX_BYTES) {
            waiting.put(key, value);
            bytes += bytesOf(key, value);
        } else if (++dropped == nextWarning) {
            nextWarning *= 100;
            Warnings.warn(
                    ("Entries of cache '%s' expire faster than Infinispan's reaper takes them, and it has not heard of %,d."
                                    + " They are gone all the same. Shorten the expiration interval, or spread the lifespans.")
                            .formatted(table.name(), dropped));
        }
        boolean callNow = !reaperCalled && bytes > MAX_BYTES / 4;
        reaperCalled |= callNow;
        return callNow;
    }

    private synchronized void forget(RowKey key) {
        if (remove(key) == null) {
            removals.remove(key);
            removals.put(key, clock.getAsLong());
            if (removals.size() > REMEMBERED_REMOVALS) {
                removals.remove(removals.keySet().iterator().next());
            }
        }
    }

    private synchronized void reaperHasLeft() {
        reaperCalled = false;
    }

    private synchronized List<RowKey> waitingKeys() {
        return List.copyOf(waiting.keySet());
    }

    private synchronized byte @Nullable [] remove(RowKey key) {
        byte[] value = waiting.remove(key);
        if (value != null) {
            bytes -= bytesOf(key, value);
        }
        return value;
    }

    private static long bytesOf(RowKey key, byte[] value) {
        return (long) OVERHEAD_BYTES + key.bytes().length + value.length;
    }
}
