package dev.shardleaf.jcache;

import dev.shardleaf.Codec;
import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Partitioner;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** A manager's store. It makes the tables of caches, and fits those that a directory has kept to the settings of this run. */
final class CacheStorage {
    private static final int PARTITIONS = 8; // Each has one writer at a time, and takes a few pages.
    private static final int MOST_NAME_CHARS = 200;
    private static final long LEAST_BOUND = 256 << 10;

    private final ManagerSettings settings;
    private final JavaSerialization serialization;
    private final Store store;

    CacheStorage(ManagerSettings settings, ClassLoader loader) {
        this.settings = settings;
        serialization = new JavaSerialization(loader, settings.directory() != null);
        try {
            store = openWithinCap(settings);
        } catch (ShardleafException e) {
            throw new CacheException(e.getMessage(), e);
        }
    }

    Store store() {
        return store;
    }

    <K, V> EntryTable<K, V> open(
            String cache, ShardleafConfiguration<K, V> configuration, CacheSettings own, Lifetimes lifetimes) {
        Map<Class<?>, Codec<?>> codecs = new HashMap<>(settings.codecs());
        codecs.putAll(configuration.codecs());
        var layout = new EntryLayout(new ObjectCodec(serialization, codecs));
        Class<K> keyType = configuration.getKeyType();
        UnaryOperator<TableOptions> limits =
                options -> lifetimes.applyTo(options.maxMemory(own.maxMemory()).evictWhenFull(own.evicts()));
        TableOptions options = limits.apply(TableOptions.defaults()
                .index(
                        layout.objects().isCanonical(keyType)
                                ? IndexKind.HASH
                                : IndexKind.TREE) // Serialized keys need a scan.
                .partitions(PARTITIONS)
                .partitioner(Partitioner.byPrefix(EntryLayout.HASH_BYTES))
                .metadata("JCache 1: %s to %s, with codecs for %s"
                        .formatted(
                                keyType.getName(),
                                configuration.getValueType().getName(),
                                layout.objects().configuredTypes())));
        String name = tableName(cache);
        try {
            Table<byte[], byte[]> kept = findKept(name, options.metadata());
            if (kept == null) {
                store.table(name, layout.plainKeys(), layout.objects(), options);
            } else {
                kept.changeOptions(limits);
                new Reopening(kept, layout).run(lifetimes.latest());
            }
            return new EntryTable<>(store, rowsOf(store, name), layout);
        } catch (ShardleafException e) {
            throw new CacheException(e.getMessage(), e);
        }
    }

    void drop(String cache) {
        store.dropTable(tableName(cache));
    }

    void close() {
        try {
            store.close();
        } catch (ShardleafException e) {
            throw new CacheException(e.getMessage(), e);
        }
    }

    private @Nullable Table<byte[], byte[]> findKept(String name, String metadata) {
        if (!store.tableNames().contains(name)) {
            return null;
        }
        Table<byte[], byte[]> table = rowsOf(store, name);
        String kept = table.options().metadata();
        if (kept.equals(metadata)) {
            return table;
        } else if (!kept.startsWith("JCache ")) {
            throw new CacheException("The directory has a table '" + name
                    + "' that is no cache. Give the caches a directory of their own.");
        }
        CacheLog.warn(
                "Cache '%s' starts empty, because it was '%s' and is now '%s'.".formatted(name, kept, metadata), null);
        store.dropTable(name);
        return null;
    }

    /**
     * Opening a store evicts nothing. So a directory that was filled under a higher cap is first opened without a cap,
     * and its caches are shrunk to fit.
     */
    private static Store openWithinCap(ManagerSettings settings) {
        try {
            return openStore(settings);
        } catch (StoreFullException e) {
            try (Store roomy = Store.builder()
                    .maxMemory(Long.MAX_VALUE)
                    .directory(Objects.requireNonNull(settings.directory()))
                    .open()) {
                double share = Math.min(
                        1,
                        0.75
                                * (double) settings.maxMemory()
                                / (double) roomy.stats().usedBytes());
                for (String name : roomy.tableNames()) {
                    Table<byte[], byte[]> table = rowsOf(roomy, name);
                    long bound = Math.max(
                            LEAST_BOUND, (long) (share * (double) table.stats().usedBytes()));
                    table.changeOptions(options -> options.evictWhenFull() ? options.maxMemory(bound) : options);
                }
                roomy.checkpoint();
            }
            return openStore(settings);
        }
    }

    private static Store openStore(ManagerSettings settings) {
        Store.Builder builder = Store.builder().maxMemory(settings.maxMemory());
        Path directory = settings.directory();
        return (directory == null ? builder : builder.directory(directory).durability(settings.durability())).open();
    }

    private static Table<byte[], byte[]> rowsOf(Store store, String name) {
        return store.table(name, Codecs.BYTES, Codecs.BYTES);
    }

    private static String tableName(String cache) {
        return cache.isEmpty() || cache.length() > MOST_NAME_CHARS
                ? "cache-" + UUID.nameUUIDFromBytes(cache.getBytes(StandardCharsets.UTF_8))
                : cache;
    }
}
