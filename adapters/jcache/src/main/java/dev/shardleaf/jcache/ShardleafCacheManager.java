package dev.shardleaf.jcache;

import dev.shardleaf.Store;
import java.net.URI;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CompletionListener;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/**
 * The caches of one store, which share its memory cap and its directory. Get it with
 * {@code manager.unwrap(ShardleafCacheManager.class)}. Thread-safe.
 */
public final class ShardleafCacheManager implements CacheManager {
    private static final int LOADING_THREADS = 8;

    private final ShardleafCachingProvider provider;
    private final URI uri;
    private final ClassLoader classLoader;
    private final Properties properties;
    private final ManagerSettings settings;
    private final CacheStorage storage;
    private final ThreadPoolExecutor loads;
    private final Map<String, ShardleafCache<?, ?>> caches = new ConcurrentHashMap<>();
    private volatile boolean createsOnDemand;
    private volatile boolean closed;

    ShardleafCacheManager(ShardleafCachingProvider provider, URI uri, ClassLoader classLoader, Properties properties) {
        this.provider = provider;
        this.uri = uri;
        this.classLoader = classLoader;
        this.properties = properties;
        settings = new ManagerSettings(SettingsSource.read(uri, classLoader, properties), classLoader);
        storage = new CacheStorage(settings, classLoader);
        loads = new ThreadPoolExecutor(
                LOADING_THREADS, LOADING_THREADS, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = new Thread(task, "shardleaf-jcache-loader");
                    thread.setDaemon(true);
                    thread.setContextClassLoader(classLoader);
                    return thread;
                });
        loads.allowCoreThreadTimeOut(true);
    }

    /**
     * Returns the store, for its statistics, {@code verify} or {@code backup}. Do not close it or change its tables.
     */
    public Store store() {
        return storage.store();
    }

    /** From now on, {@link #getCache(String)} creates a cache that is missing, with the default configuration. */
    public void createCachesOnDemand() {
        createsOnDemand = true;
    }

    /**
     * Creates a cache. With a directory, the cache has the entries that it had when it was last open. Each of them is
     * decoded once, to adapt to what has changed since:
     *
     * <ul>
     *   <li>If the manager's or the cache's {@code max-memory} is lower, entries are evicted until the rest fit. Under
     *       a lower cap, opening the manager briefly takes as much memory as the old entries need.
     *   <li>If the expiry time is shorter, no entry stays longer than that from now, unless the policy is a class of
     *       your own.
     *   <li>If a key has a different {@code hashCode}, as one that contains an enum does, it is still found, unless it
     *       serializes its old hash code in a field.
     *   <li>If a class is missing or can no longer be read, its entries are dropped with a warning.
     *   <li>If the cache has other key or value types, or other classes have codecs, it starts empty with a warning.
     * </ul>
     *
     * <p>A cache also starts empty if a record that has a codec has changed its components. If you change how a codec
     * of your own encodes a class, destroy the cache.
     */
    @Override
    public synchronized <K, V, C extends Configuration<K, V>> Cache<K, V> createCache(String name, C configuration) {
        checkOpen();
        Objects.requireNonNull(name, "name");
        var copy = ShardleafConfiguration.copyOf(Objects.requireNonNull(configuration, "configuration"));
        if (caches.containsKey(name)) {
            throw new CacheException("Cache '" + name + "' exists already. Use getCache.");
        } else if (!copy.isStoreByValue()) {
            throw new UnsupportedOperationException("Cache '" + name
                    + "' is to store by reference, which cannot be done off the heap. Store by value.");
        }
        CacheSettings own = settings.of(name);
        var lifetimes = new Lifetimes(copy.getExpiryPolicyFactory().create(), own);
        var cache = new ShardleafCache<>(this, name, copy, storage.open(name, copy, own, lifetimes), lifetimes);
        try {
            cache.start();
        } catch (RuntimeException e) {
            cache.close();
            throw e;
        }
        caches.put(name, cache);
        return cache;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <K, V> @Nullable Cache<K, V> getCache(String name, Class<K> keyType, Class<V> valueType) {
        ShardleafCache<?, ?> cache = find(name);
        Objects.requireNonNull(keyType, "keyType");
        Objects.requireNonNull(valueType, "valueType");
        if (cache != null) {
            cache.checkTypes(keyType, valueType);
        }
        return (Cache<K, V>) cache;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <K, V> @Nullable Cache<K, V> getCache(String name) {
        Cache<?, ?> cache = find(name);
        return (Cache<K, V>) (cache == null && createsOnDemand ? findOrCreate(name) : cache);
    }

    @Override
    public Iterable<String> getCacheNames() {
        checkOpen();
        return Collections.unmodifiableSet(new TreeSet<>(caches.keySet()));
    }

    @Override
    public void destroyCache(String name) {
        ShardleafCache<?, ?> cache = find(name);
        if (cache != null) {
            cache.close();
        }
        synchronized (this) {
            if (!caches.containsKey(name)) {
                storage.drop(name);
            }
        }
    }

    @Override
    public void enableManagement(String name, boolean enabled) {
        ShardleafCache<?, ?> cache = find(name);
        if (cache != null) {
            cache.enableManagement(enabled);
        }
    }

    @Override
    public void enableStatistics(String name, boolean enabled) {
        ShardleafCache<?, ?> cache = find(name);
        if (cache != null) {
            cache.enableStatistics(enabled);
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        try {
            loads.shutdown();
            caches.values().forEach(Cache::close);
            storage.close();
        } finally {
            provider.release(this);
        }
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public CachingProvider getCachingProvider() {
        return provider;
    }

    @Override
    public URI getURI() {
        return uri;
    }

    @Override
    public ClassLoader getClassLoader() {
        return classLoader;
    }

    @Override
    public Properties getProperties() {
        return properties;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return Unwrapping.as(type, this);
    }

    void loadInBackground(Runnable load, @Nullable CompletionListener listener) {
        var unused = CompletableFuture.runAsync(load, loads).whenComplete((nothing, failure) -> {
            Throwable cause = failure == null ? null : failure.getCause();
            if (listener == null && cause != null) {
                CacheLog.warn("A loadAll failed.", cause);
            } else if (listener != null && cause != null) {
                listener.onException(cause instanceof Exception e ? e : new CacheLoaderException(cause));
            } else if (listener != null) {
                listener.onCompletion();
            }
        });
    }

    synchronized void release(ShardleafCache<?, ?> cache) {
        caches.remove(cache.getName(), cache);
        if (!closed && settings.directory() == null) {
            storage.drop(cache.getName());
        }
    }

    private synchronized Cache<?, ?> findOrCreate(String name) {
        Cache<?, ?> cache = find(name);
        return cache != null ? cache : createCache(name, new MutableConfiguration<>());
    }

    private @Nullable ShardleafCache<?, ?> find(String name) {
        checkOpen();
        return caches.get(Objects.requireNonNull(name, "name"));
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The cache manager " + uri + " is closed.");
        }
    }
}
