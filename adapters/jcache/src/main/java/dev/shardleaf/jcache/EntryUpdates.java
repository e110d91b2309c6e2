package dev.shardleaf.jcache;

import dev.shardleaf.ShardleafException;
import dev.shardleaf.Timed;
import dev.shardleaf.jcache.EntryDraft.Outcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Changes entries in steps: lock the keys, read them as a batch, let the caller decide, write them as a batch, tell the listeners.
 *
 * <p>Plain puts and clears take no lock. They also read nothing, so if one comes between the read and the write, the update counts as
 * having happened just before it, and is not written.
 */
final class EntryUpdates<K, V> {
    /** A null deadline keeps the one that the row has. */
    private record Planned<K, V>(
            EntryDraft<K, V> draft, @Nullable Instant deadline) {}

    /** How often the cache had been emptied, in either way, when an update read its keys. */
    private record Emptyings(long clears, long sweeps) {}

    private final EntryTable<K, V> table;
    private final Lifetimes lifetimes;
    private final EntryListeners<K, V> listeners;
    private final CacheCounts counts;
    private final boolean putsSkipLocks;
    private final boolean writesThrough;
    private final KeyLocks locks = new KeyLocks();
    private final AtomicLong clears = new AtomicLong();
    private final AtomicLong sweeps = new AtomicLong();

    EntryUpdates(
            EntryTable<K, V> table,
            Lifetimes lifetimes,
            EntryListeners<K, V> listeners,
            CacheCounts counts,
            boolean putsSkipLocks,
            boolean writesThrough) {
        this.writesThrough = writesThrough;
        this.table = table;
        this.lifetimes = lifetimes;
        this.listeners = listeners;
        this.counts = counts;
        this.putsSkipLocks = putsSkipLocks;
    }

    /** Returns whether a put of plain keys may go straight to the table. */
    boolean allowsDirectPuts() {
        return putsSkipLocks && !listeners.anyIsSynchronous();
    }

    /** Updates one key, and returns what the decision returned. */
    <T extends @Nullable Object> T one(K key, Function<EntryDraft<K, V>, T> decision) {
        List<T> result = new ArrayList<>(1);
        all(List.of(key), drafts -> result.add(decision.apply(drafts.get(0))), drafts -> {});
        return result.get(0);
    }

    /**
     * Updates many keys. Those that another thread has locked come in a later batch.
     *
     * @param decision if it throws, none of its batch is written
     * @param confirmation may discard drafts; the others are written even if it throws
     */
    void all(List<K> keys, Consumer<List<EntryDraft<K, V>>> decision, Consumer<List<EntryDraft<K, V>>> confirmation) {
        try {
            locks.withLocks(keys, table.layout()::hash, locked -> {
                long started = counts.start();
                var before = new Emptyings(clears.get(), sweeps.get());
                List<EntryDraft<K, V>> drafts = table.read(locked);
                decision.accept(drafts);
                try {
                    confirmation.accept(drafts);
                } finally {
                    commit(drafts, before, started);
                }
            });
        } catch (ShardleafException e) {
            throw new CacheException(e.getMessage(), e);
        }
    }

    /** Keeps the updates that are under way from creating entries, which a removal of all that exist would miss. */
    void forgetCreations() {
        sweeps.incrementAndGet();
    }

    void clear() {
        clears.incrementAndGet();
        try {
            table.rows().clear();
        } catch (ShardleafException e) {
            throw new CacheException(e.getMessage(), e);
        } finally {
            clears.incrementAndGet(); // For an update that began meanwhile.
        }
    }

    private void commit(List<EntryDraft<K, V>> drafts, Emptyings before, long started) {
        var plans = new IdentityHashMap<byte[], Planned<K, V>>(drafts.size());
        for (EntryDraft<K, V> draft : drafts) {
            Instant deadline = deadlineOf(draft);
            if (draft.outcome() == Outcome.ACCESSED
                    ? deadline == null
                    : !draft.existed() && Lifetimes.OVER.equals(deadline)) {
                draft.discard();
            }
            byte[] rowKey = draft.rowKey();
            if (draft.outcome() != Outcome.UNCHANGED && rowKey != null) {
                plans.put(rowKey, new Planned<>(draft, deadline));
            }
        }
        if (!plans.isEmpty()) {
            write(plans, before);
            count(drafts, started);
            listeners.tellSynchronous(drafts);
        }
    }

    private void write(Map<byte[], Planned<K, V>> plans, Emptyings before) {
        try {
            table.rows()
                    .invokeAllWithDeadline(
                            plans.keySet(),
                            (rowKey, row) -> nextRow(Objects.requireNonNull(plans.get(rowKey)), row, before));
        } catch (ShardleafException e) {
            if (writesThrough) { // The writer has the new values, so the old ones must not stay.
                table.rows().removeAll(plans.keySet());
            }
            throw e;
        }
    }

    private @Nullable Instant deadlineOf(EntryDraft<K, V> draft) {
        return switch (draft.outcome()) {
            case UNCHANGED, REMOVED -> null;
            case ACCESSED -> lifetimes.afterAccess();
            case LOADED, PUT -> draft.existed() ? lifetimes.afterUpdate() : lifetimes.afterCreation();
        };
    }

    private @Nullable Timed<byte[]> nextRow(Planned<K, V> plan, @Nullable Timed<byte[]> row, Emptyings before) {
        EntryDraft<K, V> draft = plan.draft();
        if (putsSkipLocks && row != null && !draft.wasRead(row.value())) {
            return row;
        } else if (draft.outcome() == Outcome.REMOVED
                || clears.get() != before.clears()
                || (!draft.existed() && sweeps.get() != before.sweeps())) {
            return null;
        }
        Instant deadline = plan.deadline();
        if (row == null) { // It may have expired or been evicted since it was read, and then there is no deadline to
            // keep.
            return deadline == null || draft.outcome() == Outcome.ACCESSED
                    ? null
                    : new Timed<>(draft.newRow(), deadline);
        }
        return new Timed<>(
                draft.outcome() == Outcome.ACCESSED ? row.value() : draft.newRow(),
                deadline == null ? row.deadline() : deadline);
    }

    private void count(List<EntryDraft<K, V>> drafts, long started) {
        int puts = 0;
        int removals = 0;
        for (EntryDraft<K, V> draft : drafts) {
            puts += draft.outcome() == Outcome.PUT ? 1 : 0;
            removals += draft.outcome() == Outcome.REMOVED && draft.existed() ? 1 : 0;
        }
        counts.addPuts(puts, started);
        counts.addRemovals(removals, started);
    }
}
