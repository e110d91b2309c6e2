package dev.shardleaf.jcache;

import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import org.jspecify.annotations.Nullable;

/**
 * Fills a cache from its loader. The table's own read-through does it, unless a policy, a listener or a key that is not plain needs the
 * keys locked. Either way, callers of one key share one load.
 */
final class EntryLoading<K, V> {
    private final @Nullable CacheLoader<K, V> loader;
    private final boolean readsThrough;
    private final EntryTable<K, V> table;
    private final EntryUpdates<K, V> updates;
    private final BooleanSupplier tableMayLoad;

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
        try {
            return Objects.requireNonNull(loader).load(key);
        } catch (RuntimeException e) {
            throw wrap(e);
        }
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
        try {
            return Objects.requireNonNullElse(Objects.requireNonNull(loader).loadAll(keys), Map.of());
        } catch (RuntimeException e) {
            throw wrap(e);
        }
    }

    private static CacheLoaderException wrap(RuntimeException e) {
        return e instanceof CacheLoaderException wrapped ? wrapped : new CacheLoaderException(e);
    }
}
