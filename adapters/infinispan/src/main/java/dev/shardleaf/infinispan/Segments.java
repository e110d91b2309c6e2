package dev.shardleaf.infinispan;

import dev.shardleaf.Codecs;
import dev.shardleaf.Partition;
import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Partitioner;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.util.stream.Stream;
import org.infinispan.commons.CacheConfigurationException;
import org.infinispan.commons.util.IntSet;
import org.infinispan.commons.util.IntSets;
import org.infinispan.configuration.cache.HashConfiguration;
import org.infinispan.persistence.spi.InitializationContext;
import org.jspecify.annotations.Nullable;

/**
 * How a cache's segments become a table's partitions. Infinispan chooses a key's segment, and only it can, so a row's key
 * starts with the segment's number and this partitioner reads it back.
 */
final class Segments implements Partitioner {
    static final int PREFIX_BYTES = Short.BYTES;

    private static final Segments PARTITIONER = new Segments();

    private Segments() {}

    /** Opens or creates the cache's table, with every partition ready for writes. */
    static Table<byte[], byte[]> openTable(Store store, InitializationContext context) {
        String cache = context.getCache().getName();
        TableOptions wanted = optionsFor(context);
        if (store.tableNames().contains(cache)) {
            dropIfLaidOutOtherwise(
                    store, cache, wanted, context.getConfiguration().purgeOnStartup());
        }
        Table<byte[], byte[]> table = store.table(cache, Codecs.BYTES, Codecs.BYTES, wanted);
        // Infinispan takes every segment to be there at the start, and then removes those that the node does not own.
        own(table, IntSets.immutableRangeSet(wanted.partitions()));
        return table;
    }

    static void own(Table<?, ?> table, IntSet segments) {
        partitions(table, segments, PartitionState.EVICTED).forEach(Partition::own);
    }

    static void drop(Table<?, ?> table, IntSet segments) {
        partitions(table, segments, PartitionState.OWNING).forEach(Partition::drop);
    }

    static long size(Table<?, ?> table, IntSet segments) {
        return partitions(table, segments, PartitionState.OWNING)
                .mapToLong(Partition::size)
                .sum();
    }

    static boolean isOwned(Table<?, ?> table, byte[] rowKey) {
        return table.partition(of(rowKey, 0)).state() == PartitionState.OWNING;
    }

    /** Returns the row's value, or null if the row or its segment is not here. */
    static byte @Nullable [] get(Table<byte[], byte[]> table, byte[] rowKey) {
        try {
            return isOwned(table, rowKey) ? table.get(rowKey) : null;
        } catch (PartitionStateException removedMeanwhile) {
            return null;
        }
    }

    static int of(byte[] rowKey, int offset) {
        return (rowKey[offset] & 0xFF) << Byte.SIZE | (rowKey[offset + 1] & 0xFF);
    }

    @Override
    public String name() {
        return "infinispan-segment";
    }

    @Override
    public int partitionOf(byte[] key, int offset, int length, int partitions) {
        return of(key, offset);
    }

    private static Stream<Partition<?, ?>> partitions(Table<?, ?> table, IntSet segments, PartitionState state) {
        return segments.intStream()
                .<Partition<?, ?>>mapToObj(table::partition)
                .filter(partition -> partition.state() == state);
    }

    private static TableOptions optionsFor(InitializationContext context) {
        ShardleafStoreConfiguration settings = context.getConfiguration();
        HashConfiguration hash =
                context.getCache().getCacheConfiguration().clustering().hash();
        if (hash.numSegments() > TableOptions.MAX_PARTITIONS) {
            throw new CacheConfigurationException(
                    "Cache '%s' has %,d segments, and the Shardleaf store takes at most %,d. Use fewer."
                            .formatted(context.getCache().getName(), hash.numSegments(), TableOptions.MAX_PARTITIONS));
        }
        String chooser =
                hash.keyPartitioner().getClass().getName() + (hash.groups().enabled() ? " and groups" : "");
        return TableOptions.defaults()
                .index(settings.index())
                .partitions(hash.numSegments())
                .partitioner(PARTITIONER)
                .metadata("%s, in %d segments by %s".formatted(EntryFormat.NAME, hash.numSegments(), chooser));
    }

    /**
     * Entries that were stored under other segment settings would never be found. So their table is dropped if it is
     * empty or to be purged, and refused otherwise.
     */
    private static void dropIfLaidOutOtherwise(Store store, String cache, TableOptions wanted, boolean purge) {
        Table<byte[], byte[]> table = store.table(cache, Codecs.BYTES, Codecs.BYTES);
        TableOptions found = table.options();
        if (found.metadata().equals(wanted.metadata()) && found.index() == wanted.index()) {
            return;
        }
        if (!found.metadata().startsWith(EntryFormat.NAME + ",")) {
            throw new CacheConfigurationException(
                    "The directory has a table '%s' that this store did not write. Give the cache another directory."
                            .formatted(cache));
        }
        if (table.size() > 0 && !purge) {
            throw new CacheConfigurationException(
                    ("The directory has cache '%s' as '%s' with a %s index, and the configuration asks for '%s' with a %s"
                                    + " index. Go back to the old settings, or set purge to start empty.")
                            .formatted(cache, found.metadata(), found.index(), wanted.metadata(), wanted.index()));
        }
        store.dropTable(cache);
    }
}
