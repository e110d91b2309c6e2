package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.blocks.Blocks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.ignite.IgniteCheckedException;
import org.apache.ignite.Ignition;
import org.apache.ignite.cache.affinity.rendezvous.RendezvousAffinityFunction;
import org.apache.ignite.configuration.CacheConfiguration;
import org.apache.ignite.internal.IgniteEx;
import org.apache.ignite.internal.metric.IoStatisticsHolderNoOp;
import org.apache.ignite.internal.processors.cache.CacheObjectByteArrayImpl;
import org.apache.ignite.internal.processors.cache.GridCacheContext;
import org.apache.ignite.internal.processors.cache.IgniteCacheOffheapManager.CacheDataStore;
import org.apache.ignite.internal.processors.cache.KeyCacheObject;
import org.apache.ignite.internal.processors.cache.KeyCacheObjectImpl;
import org.apache.ignite.internal.processors.cache.persistence.CacheDataRow;
import org.apache.ignite.internal.processors.cache.tree.DataRow;
import org.apache.ignite.internal.processors.cache.version.GridCacheVersion;
import org.jspecify.annotations.Nullable;

/**
 * The free list and the tree of an Ignite cache's only partition, called directly. That tree is ordered by a key's
 * hash code, which for these keys is the key itself.
 */
public final class IgniteBlocks implements Blocks {
    private final GridCacheVersion version = new GridCacheVersion(1, 1, 1, 0);
    private final List<DataRow> rows = new ArrayList<>();
    private final GridCacheContext<?, ?> cache;
    private final CacheDataStore partition;

    public IgniteBlocks(Path directory) throws IOException {
        int port = LoopbackIgnite.freePort();
        var node = (IgniteEx) Ignition.start(LoopbackIgnite.configuration(directory, port, port));
        node.createCache(
                new CacheConfiguration<Long, byte[]>("bench").setAffinity(new RendezvousAffinityFunction(false, 1)));
        cache = node.cachex("bench").context();
        partition = cache.topology().localPartition(0).dataStore();
    }

    @Override
    public void prepare(long firstKey, byte[][] values) throws IgniteCheckedException {
        rows.clear();
        for (int i = 0; i < values.length; i++) {
            rows.add(new DataRow(encode(firstKey + i), new CacheObjectByteArrayImpl(values[i]), version, 0, 0, 0));
        }
    }

    /** The row store hands the rows to its free list's {@code insertDataRows}. */
    @Override
    public void insertRows() throws IgniteCheckedException {
        partition.rowStore().addRows(rows, IoStatisticsHolderNoOp.INSTANCE);
    }

    @Override
    public void indexRows() throws IgniteCheckedException {
        for (DataRow row : rows) {
            partition.tree().putx(row);
        }
    }

    @Override
    public byte @Nullable [] find(long key) throws IgniteCheckedException {
        CacheDataRow row = partition.find(cache, encode(key));
        return row == null ? null : row.value().valueBytes(cache.cacheObjectContext());
    }

    private KeyCacheObject encode(long key) throws IgniteCheckedException {
        var encoded = new KeyCacheObjectImpl(key, null, 0);
        encoded.prepareMarshal(cache.cacheObjectContext());
        return encoded;
    }
}
