package dev.shardleaf.jcache;

import dev.shardleaf.Cursor;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.TableStats;
import java.lang.invoke.MethodType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.integration.CompletionListener;
import javax.cache.management.CacheMXBean;
import javax.cache.management.CacheStatisticsMXBean;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorResult;
import org.jspecify.annotations.Nullable;

/**
 * A cache whose entries are in a table of its manager's store. Get it with {@code cache.unwrap(ShardleafCache.class)}.
 * It is thread-safe, and stores by value, so it shares no object with its callers.
 *
 * <h2>Keys and values</h2>
 *
 * <p>Objects with a built-in encoding or a codec skip Java serialization, even in a cache of {@code Object}. Other
 * objects are deserialized with the manager's class loader, under the JVM's serialization filter.
 *
 * <p>A serialized key is looked up by its {@code hashCode}. Each stored key with that hash code is deserialized and
 * compared with {@code equals}, so a poor {@code hashCode} is slow. A key that does not equal its own serialized copy
 * could never be found, so storing it throws {@link IllegalArgumentException}.
 *
 * <p>A key that is serialized or long is stored with its value. Together they may take 16 MiB, and must fit the cache's
 * {@code max-memory}. When the manager's cap is reached, any cache that evicts may lose entries to make room.
 *
 * <h2>Processors, loaders, writers and listeners</h2>
 *
 * <p>These may run for a long time, and may use any cache. An entry processor, such as a method with
 * {@code @Cacheable(sync = true)}, delays only changes and processors of keys with the same hash code. If two
 * processors wait for each other's keys, one gets a {@code CacheException}. Callers that miss the same key share one
 * load.
 *
 * <p>{@code getAll}, {@code putAll}, {@code removeAll}, {@code loadAll} and {@code invokeAll} run as batches, though
 * serialized keys are first looked up one by one.
 *
 * <p>Synchronous listeners run in the caller's thread, except that another thread reports an expiry soon after it
 * happens. Asynchronous listeners are listeners of the table, and may miss an update that leaves the value unchanged.
 *
 * <h2>Expiry policies</h2>
 *
 * <ul>
 *   <li>A {@code ModifiedExpiryPolicy} becomes the table's time to live.
 *   <li>A {@code TouchedExpiryPolicy} becomes the table's expiry after access. An entry may then expire late, by up to
 *       1/32 of the duration, and iterating over it does not count as an access.
 *   <li>Any other policy is asked at each creation, update and access. A read that changes the expiry time writes the
 *       entry.
 * </ul>
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class ShardleafCache<K, V> implements Cache<K, V> {
    private static final int REMOVAL_BATCH = 1_024;

    private final ShardleafCacheManager manager;
    private final String name;
    private final ShardleafConfiguration<K, V> configuration;
    private final Class<?> keyType;
    private final Class<?> valueType;
    private final EntryTable<K, V> table;
    private final Lifetimes lifetimes;
    private final CacheCounts counts;
    private final EntryListeners<K, V> listeners;
    private final WriteThrough<K, V> writer;
    private final EntryUpdates<K, V> updates;
    private final EntryLoading<K, V> loading;
    private final CacheBean statisticsBean;
    private final CacheBean configurationBean;
    private final AtomicBoolean closed = new AtomicBoolean();

    ShardleafCache(
            ShardleafCacheManager manager,
            String name,
            ShardleafConfiguration<K, V> configuration,
            EntryTable<K, V> table,
            Lifetimes lifetimes) {
        this.manager = manager;
        this.name = name;
        this.configuration = configuration;
        this.table = table;
        this.lifetimes = lifetimes;
        keyType = MethodType.methodType(configuration.getKeyType()).wrap().returnType();
        valueType = MethodType.methodType(configuration.getValueType()).wrap().returnType();
        counts = new CacheCounts(() -> table.rows().stats().evictions());
        listeners = new EntryListeners<>(this, table, lifetimes);
        writer = new WriteThrough<>(configuration);
        // An update could not tell a put that took no lock from a load that took none, and only the put may win over
        // it.
        boolean putsSkipLocks = lifetimes.areLeftToTable() && !writer.isOn() && !configuration.isReadThrough();
        updates = new EntryUpdates<>(table, lifetimes, listeners, counts, putsSkipLocks, writer.isOn());
        loading = new EntryLoading<>(
                configuration,
                table,
                updates,
                () -> lifetimes.areLeftToTable() && clearsToRemoveAll() && !KeyLocks.areHeld());
        statisticsBean = new CacheBean("CacheStatistics", manager.getURI(), name, CacheStatisticsMXBean.class, counts);
        configurationBean = new CacheBean(
                "CacheConfiguration",
                manager.getURI(),
                name,
                CacheMXBean.class,
                new ConfigurationView(this::currentConfiguration));
    }

    /**
     * Returns the statistics of the cache's table, such as its entries and bytes. They are kept even if JCache
     * statistics are disabled.
     */
    public TableStats stats() {
        checkOpen();
        return table.rows().stats();
    }

    @Override
    public @Nullable V get(K key) {
        check(key);
        long started = counts.start();
        try {
            V value = table.get(key);
            counts.addGet(value != null, started);
            if (value == null) {
                return loading.readsThrough() ? loading.readThrough(key) : null;
            }
            noteAccess(key);
            return value;
        } catch (ShardleafException e) {
            throw new CacheException(e.getMessage(), e);
        }
    }

    @Override
    public Map<K, V> getAll(Set<? extends K> keys) {
        List<K> wanted = checked(keys);
        long started = counts.start();
        try {
            List<@Nullable V> values = table.getAll(wanted);
            Map<K, V> found = new HashMap<>(wanted.size() * 4 / 3 + 1);
            List<K> missing = new ArrayList<>();
            for (int i = 0; i < wanted.size(); i++) {
                V value = values.get(i);
                if (value == null) {
                    missing.add(wanted.get(i));
                } else {
                    found.put(wanted.get(i), value);
                    noteAccess(wanted.get(i));
                }
            }
            counts.addGets(found.size(), missing.size(), started);
            if (loading.readsThrough() && !missing.isEmpty()) {
                loading.readThrough(missing, found);
            }
            return found;
        } catch (ShardleafException e) {
            throw new CacheException(e.getMessage(), e);
        }
    }

    @Override
    public boolean containsKey(K key) {
        check(key);
        return table.contains(key);
    }

    @Override
    public void loadAll(Set<? extends K> keys, boolean replaceExistingValues, @Nullable CompletionListener listener) {
        List<K> wanted = checked(keys);
        if (loading.hasLoader()) {
            manager.loadInBackground(() -> loading.loadAll(wanted, replaceExistingValues), listener);
        } else if (listener != null) {
            listener.onCompletion();
        }
    }

    @Override
    public void put(K key, V value) {
        check(key, value);
        if (!updates.allowsDirectPuts() || !table.isPlain(key)) {
            updates.one(key, draft -> putIf(true, draft, value));
            return;
        }
        long started = counts.start();
        try {
            table.plain().put(key, value);
        } catch (ShardleafException e) {
            throw new CacheException(e.getMessage(), e);
        }
        counts.addPuts(1, started);
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        checkOpen();
        boolean direct = updates.allowsDirectPuts();
        for (Map.Entry<? extends K, ? extends V> entry : entries.entrySet()) {
            check(entry.getKey(), entry.getValue());
            direct = direct && table.isPlain(entry.getKey());
        }
        if (!direct) {
            updates.all(
                    new ArrayList<>(entries.keySet()),
                    drafts -> drafts.forEach(draft -> draft.put(Objects.requireNonNull(entries.get(draft.key())))),
                    writer::writeAll);
            return;
        }
        long started = counts.start();
        try {
            table.plain().putAll(entries);
        } catch (ShardleafException e) {
            throw new CacheException(e.getMessage(), e);
        }
        counts.addPuts(entries.size(), started);
    }

    @Override
    public @Nullable V getAndPut(K key, V value) {
        check(key, value);
        return getAndUpdate(key, draft -> putIf(true, draft, value));
    }

    @Override
    public boolean putIfAbsent(K key, V value) {
        check(key, value);
        return lookAndUpdate(key, draft -> putIf(!draft.existed(), draft, value));
    }

    @Override
    public boolean replace(K key, V value) {
        check(key, value);
        return lookAndUpdate(key, draft -> putIf(draft.existed(), draft, value));
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        check(key, value);
        checkValue(expected);
        return lookAndUpdate(key, draft -> putIf(draft.matches(expected), draft, value));
    }

    @Override
    public @Nullable V getAndReplace(K key, V value) {
        check(key, value);
        return getAndUpdate(key, draft -> putIf(draft.existed(), draft, value));
    }

    @Override
    public boolean remove(K key) {
        check(key);
        return updates.one(key, draft -> removeIf(true, draft) && draft.existed());
    }

    @Override
    public boolean remove(K key, V expected) {
        check(key, expected);
        return lookAndUpdate(key, draft -> removeIf(draft.matches(expected), draft));
    }

    @Override
    public @Nullable V getAndRemove(K key) {
        check(key);
        return getAndUpdate(key, draft -> removeIf(true, draft));
    }

    @Override
    public void removeAll(Set<? extends K> keys) {
        removeBatch(checked(keys));
    }

    @Override
    public void removeAll() {
        checkOpen();
        if (clearsToRemoveAll()) {
            long started = counts.start();
            long entries = table.rows().size();
            updates.clear();
            counts.addRemovals(entries, started);
            return;
        }
        updates.forgetCreations();
        List<K> keys = new ArrayList<>();
        try (Cursor<byte[], byte[]> cursor = table.rows().scan()) {
            while (cursor.next()) {
                keys.add(table.key(cursor.key(), cursor.value()));
                if (keys.size() == REMOVAL_BATCH) {
                    removeBatch(keys);
                    keys.clear();
                }
            }
        }
        removeBatch(keys);
    }

    @Override
    public void clear() {
        checkOpen();
        updates.clear();
    }

    @Override
    public <T> @Nullable T invoke(K key, EntryProcessor<K, V, T> processor, Object... arguments) {
        check(key);
        Objects.requireNonNull(processor, "processor");
        long started = counts.start();
        return updates.<@Nullable T>one(key, draft -> process(draft, processor, arguments, started));
    }

    @Override
    public <T> Map<K, EntryProcessorResult<T>> invokeAll(
            Set<? extends K> keys, EntryProcessor<K, V, T> processor, Object... arguments) {
        List<K> wanted = checked(keys);
        Objects.requireNonNull(processor, "processor");
        Map<K, EntryProcessorResult<T>> results = new HashMap<>();
        Consumer<EntryDraft<K, V>> step = draft -> {
            try {
                T result = process(draft, processor, arguments, counts.start());
                if (result != null) {
                    results.put(draft.key(), () -> result);
                }
            } catch (RuntimeException e) {
                results.put(draft.key(), () -> {
                    throw ProcessedEntry.wrap(e);
                });
            }
        };
        updates.all(wanted, drafts -> {}, drafts -> drafts.forEach(step));
        return results;
    }

    @Override
    public Iterator<Cache.Entry<K, V>> iterator() {
        checkOpen();
        Consumer<K> onAccess = key -> {
            counts.addGet(true, counts.start());
            noteAccess(key);
        };
        return new EntryIterator<>(table, onAccess, this::remove);
    }

    @Override
    public void registerCacheEntryListener(CacheEntryListenerConfiguration<K, V> listener) {
        checkOpen();
        listeners.add(Objects.requireNonNull(listener, "listener"));
    }

    @Override
    public void deregisterCacheEntryListener(CacheEntryListenerConfiguration<K, V> listener) {
        checkOpen();
        listeners.remove(Objects.requireNonNull(listener, "listener"));
    }

    @Override
    public <C extends Configuration<K, V>> C getConfiguration(Class<C> type) {
        return Unwrapping.as(type, currentConfiguration());
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public ShardleafCacheManager getCacheManager() {
        return manager;
    }

    /** Frees the entries, unless the manager has a directory. Then they are back when the cache is created again. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            enableStatistics(false);
            enableManagement(false);
            listeners.close();
            loading.close();
            writer.close();
            lifetimes.close();
            manager.release(this);
        }
    }

    @Override
    public boolean isClosed() {
        return closed.get();
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return Unwrapping.as(type, this);
    }

    @Override
    public String toString() {
        return "cache '" + name + "'";
    }

    /** Starts what outside code can see, and so has to be ended by {@link #close}. */
    void start() {
        configuration.getCacheEntryListenerConfigurations().forEach(listeners::add);
        enableStatistics(configuration.isStatisticsEnabled());
        enableManagement(configuration.isManagementEnabled());
    }

    void enableStatistics(boolean on) {
        counts.enable(on);
        statisticsBean.show(on);
    }

    void enableManagement(boolean on) {
        configurationBean.show(on);
    }

    void checkTypes(Class<?> keys, Class<?> values) {
        if (keys != configuration.getKeyType() || values != configuration.getValueType()) {
            throw new ClassCastException("Cache '%s' maps %s to %s. Ask for it with those types, or with none."
                    .formatted(
                            name,
                            configuration.getKeyType().getName(),
                            configuration.getValueType().getName()));
        }
    }

    private ShardleafConfiguration<K, V> currentConfiguration() {
        var copy = new ShardleafConfiguration<>(configuration);
        configuration.getCacheEntryListenerConfigurations().forEach(copy::removeCacheEntryListenerConfiguration);
        listeners.configurations().forEach(copy::addCacheEntryListenerConfiguration);
        copy.setStatisticsEnabled(statisticsBean.isShown()).setManagementEnabled(configurationBean.isShown());
        return copy;
    }

    /** Otherwise {@link #removeAll()} goes key by key, which would not reach a load of the table's own. */
    private boolean clearsToRemoveAll() {
        return !writer.isOn() && listeners.isEmpty();
    }

    private void noteAccess(K key) {
        Instant deadline = lifetimes.afterAccess();
        if (deadline != null) {
            table.expireAt(key, deadline);
        }
    }

    /** An update that counts as a hit or a miss. */
    private <T extends @Nullable Object> T lookAndUpdate(K key, Function<EntryDraft<K, V>, T> decision) {
        long started = counts.start();
        return updates.one(key, draft -> {
            counts.addGet(draft.existed(), started);
            return decision.apply(draft);
        });
    }

    private @Nullable V getAndUpdate(K key, Consumer<EntryDraft<K, V>> decision) {
        return this.<@Nullable V>lookAndUpdate(key, draft -> {
            V old = draft.oldValue();
            decision.accept(draft);
            return old;
        });
    }

    private boolean putIf(boolean condition, EntryDraft<K, V> draft, V value) {
        if (condition) {
            draft.put(value);
            writer.write(draft);
        }
        return condition;
    }

    private boolean removeIf(boolean condition, EntryDraft<K, V> draft) {
        if (condition) {
            draft.remove();
            writer.write(draft);
        }
        return condition;
    }

    private void removeBatch(List<K> keys) {
        updates.all(keys, drafts -> drafts.forEach(EntryDraft::remove), writer::deleteAll);
    }

    private <T> @Nullable T process(
            EntryDraft<K, V> draft, EntryProcessor<K, V, T> processor, Object[] arguments, long started) {
        counts.addGet(draft.existed(), started);
        T result = new ProcessedEntry<>(draft, loading, this::checkValue).process(processor, arguments);
        writer.write(draft);
        return result;
    }

    private List<K> checked(Set<? extends K> keys) {
        checkOpen();
        List<K> list = new ArrayList<>(keys);
        list.forEach(this::check);
        return list;
    }

    private void check(K key, V value) {
        check(key);
        checkValue(value);
    }

    private void check(K key) {
        checkOpen();
        checkType("key", key, keyType);
    }

    private void checkValue(V value) {
        checkType("value", value, valueType);
    }

    private void checkType(String role, Object object, Class<?> type) {
        if (!type.isInstance(Objects.requireNonNull(object, role))) {
            throw new ClassCastException("A %s of cache '%s' must be a %s, and this is a %s."
                    .formatted(role, name, type.getName(), object.getClass().getName()));
        }
    }

    private void checkOpen() {
        if (closed.get()) {
            throw new IllegalStateException("Cache '" + name + "' is closed.");
        }
    }
}
