package dev.shardleaf.jcache;

import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import org.jspecify.annotations.Nullable;

/**
 * Fills a cache from its loader. Usually the table's own read-through does the work. The keys are locked here instead
 * if a policy, a listener, a writer or a serialized or long key requires it, or if the caller already has keys locked.
 * Either way, callers of one key share one load.
 */
final class EntryLoading<K, V> {
    private final @Nullable CacheLoader<K, V> loader;
    private final boolean readsThrough;
    private final EntryTable<K, V> table;
    private final EntryUpdates<K, V> updates;
    private final BooleanSupplier tableMayLoad;

    /** The keys that each thread is asking the loader for. */
    private final Set<Map.Entry<Thread, K>> asked = ConcurrentHashMap.newKeySet();

    EntryLoading(
            CompleteConfiguration<K, V> configuration,
            EntryTable<K, V> table,
            EntryUpdates<K, V> updates,
            BooleanSupplier tableMayLoad) {
        var factory = configuration.getCacheLoaderFactory();
        this.loader = factory == null ? null : factory.create();
        this.readsThrough = loader != null && configuration.isReadThrough();
        this.table = table;
        this.updates = updates;
        this.tableMayLoad = tableMayLoad;
    }

    boolean hasLoader() {
        return loader != null;
    }

    boolean readsThrough() {
        return readsThrough;
    }

    /** Returns the value of a key that was not found. */
    @Nullable
    V readThrough(K key) {
        if (tableMayLoad.getAsBoolean() && table.isPlain(key)) {
            return table.plain().get(key, this::ask);
        }
        return updates.<@Nullable V>one(key, draft -> {
            V loaded = draft.existed() ? null : ask(key);
            if (loaded == null) {
                return draft.oldValue();
            }
            draft.load(loaded);
            return loaded;
        });
    }

    /** Adds the values of keys that were not found. */
    void readThrough(List<K> keys, Map<K, V> found) {
        if (tableMayLoad.getAsBoolean() && table.arePlain(keys)) {
            Iterator<@Nullable V> values =
                    table.plain().getAll(keys, this::askAll).iterator();
            keys.forEach(key -> found.compute(key, (unused, none) -> values.next()));
            return;
        }
        updates.all(
                keys,
                drafts -> {
                    load(drafts, false);
                    for (EntryDraft<K, V> draft : drafts) {
                        found.compute(
                                draft.key(),
                                (unused, none) -> draft.outcome() == EntryDraft.Outcome.LOADED
                                        ? draft.newValue()
                                        : draft.oldValue());
                    }
                },
                drafts -> {});
    }

    void loadAll(List<K> keys, boolean replace) {
        updates.all(keys, drafts -> load(drafts, replace), drafts -> {});
    }

    /** Returns what the loader has for the key, and stores nothing. */
    @Nullable
    V ask(K key) {
        return this.<@Nullable V>asking(
                List.of(key), () -> Objects.requireNonNull(loader).load(key));
    }

    void close() {
        CacheLog.closeOrWarn(loader);
    }

    private void load(List<EntryDraft<K, V>> drafts, boolean replace) {
        List<EntryDraft<K, V>> wanted =
                drafts.stream().filter(draft -> replace || !draft.existed()).toList();
        Map<K, V> loaded = wanted.isEmpty()
                ? Map.of()
                : askAll(wanted.stream().map(EntryDraft::key).toList());
        for (EntryDraft<K, V> draft : wanted) {
            V value = loaded.get(draft.key());
            if (value != null) {
                draft.load(value);
            }
        }
    }

    private Map<K, V> askAll(Collection<K> keys) {
        return asking(
                keys,
                () -> Objects.requireNonNullElse(Objects.requireNonNull(loader).loadAll(keys), Map.of()));
    }

    private <T extends @Nullable Object> T asking(Collection<K> keys, Supplier<T> load) {
        List<Map.Entry<Thread, K>> own =
                keys.stream().map(key -> Map.entry(Thread.currentThread(), key)).toList();
        if (own.stream().anyMatch(asked::contains)) {
            throw new CacheLoaderException(
                    "A loader has asked its cache for a key that it is loading. Let it read its own keys elsewhere.");
        }
        try {
            asked.addAll(own);
            return load.get();
        } catch (RuntimeException e) {
            throw wrap(e);
        } finally {
            own.forEach(asked::remove);
        }
    }

    private static CacheLoaderException wrap(RuntimeException e) {
        return e instanceof CacheLoaderException wrapped ? wrapped : new CacheLoaderException(e);
    }
}
