package dev.shardleaf.jcache;

import java.net.URI;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import javax.cache.CacheManager;
import javax.cache.configuration.OptionalFeature;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/** Keeps a manager for each class loader and URI, until it is closed. {@code javax.cache.Caching} finds this class by itself. */
public final class ShardleafCachingProvider implements CachingProvider {
    private static final URI DEFAULT_URI = URI.create("shardleaf:default");

    private record Scope(ClassLoader classLoader, URI uri) {}

    private final Map<Scope, ShardleafCacheManager> managers = new ConcurrentHashMap<>();

    /** For the service loader. */
    public ShardleafCachingProvider() {}

    /**
     * Returns the manager for the URI and class loader, and opens it if it is not open yet.
     *
     * <p>Its settings come from the properties file that the URI names, with a scheme such as {@code file:},
     * {@code jar:} or {@code classpath:}. If the URI names no file, they come from {@code shardleaf.properties} on the
     * class path. The file must be in UTF-8. The given properties override it, and have {@code shardleaf.} before each
     * key.
     *
     * <p>Size units are powers of 1,024. A time is written like {@code 500ms}, {@code 30s}, {@code 10m}, {@code 2h},
     * {@code 7d} or {@code PT10M}, or as {@code none}. Write paths with {@code /}, also on Windows.
     */
    @Override
    public synchronized CacheManager getCacheManager(
            @Nullable URI uri, @Nullable ClassLoader classLoader, @Nullable Properties properties) {
        Scope scope = scopeOf(uri, classLoader);
        ShardleafCacheManager manager = managers.get(scope);
        if (manager == null || manager.isClosed()) {
            manager = new ShardleafCacheManager(
                    this, scope.uri(), scope.classLoader(), properties != null ? properties : getDefaultProperties());
            managers.put(scope, manager);
        }
        return manager;
    }

    @Override
    public CacheManager getCacheManager(@Nullable URI uri, @Nullable ClassLoader classLoader) {
        return getCacheManager(uri, classLoader, null);
    }

    @Override
    public CacheManager getCacheManager() {
        return getCacheManager(null, null, null);
    }

    @Override
    public ClassLoader getDefaultClassLoader() {
        return getClass().getClassLoader();
    }

    @Override
    public URI getDefaultURI() {
        return DEFAULT_URI;
    }

    @Override
    public Properties getDefaultProperties() {
        return new Properties();
    }

    @Override
    public void close() {
        closeAll(scope -> true);
    }

    @Override
    public void close(@Nullable ClassLoader classLoader) {
        closeAll(scope -> scope.equals(scopeOf(scope.uri(), classLoader)));
    }

    @Override
    public void close(@Nullable URI uri, @Nullable ClassLoader classLoader) {
        closeAll(scopeOf(uri, classLoader)::equals);
    }

    @Override
    public boolean isSupported(OptionalFeature feature) {
        return false;
    }

    void release(ShardleafCacheManager manager) {
        managers.remove(new Scope(manager.getClassLoader(), manager.getURI()), manager);
    }

    private void closeAll(Predicate<Scope> chosen) {
        managers.forEach((scope, manager) -> {
            if (chosen.test(scope)) {
                CacheLog.closeOrWarn(manager);
            }
        });
    }

    private Scope scopeOf(@Nullable URI uri, @Nullable ClassLoader classLoader) {
        return new Scope(classLoader != null ? classLoader : getDefaultClassLoader(), uri != null ? uri : DEFAULT_URI);
    }
}
