package dev.shardleaf.jcache;

import dev.shardleaf.Codecs;
import dev.shardleaf.Table;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Opens a test's managers, and afterwards verifies and closes them. */
final class Managers implements AfterEachCallback {
    private final ShardleafCachingProvider provider = new ShardleafCachingProvider();
    private final List<ShardleafCacheManager> opened = new ArrayList<>();

    /** Closes the managers so far, and opens one with these lines of settings. */
    ShardleafCacheManager restart(String... settings) {
        verifyAndClose();
        var properties = new Properties();
        for (String line : settings) {
            String[] parts = line.split("=", 2);
            properties.setProperty("shardleaf." + parts[0], parts[1]);
        }
        return open(null, null, properties);
    }

    ShardleafCacheManager open(URI uri, ClassLoader loader, Properties properties) {
        var manager = provider.getCacheManager(uri, loader, properties).unwrap(ShardleafCacheManager.class);
        opened.add(manager);
        return manager;
    }

    static Cache<Object, Object> untyped(CacheManager manager, String name) {
        return manager.createCache(name, new MutableConfiguration<>());
    }

    static Table<byte[], byte[]> tableOf(ShardleafCacheManager manager, String cache) {
        return manager.store().table(cache, Codecs.BYTES, Codecs.BYTES);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        verifyAndClose();
    }

    private void verifyAndClose() {
        try (provider) {
            opened.stream()
                    .filter(manager -> !manager.isClosed())
                    .forEach(manager -> manager.store().verify());
        }
    }
}
