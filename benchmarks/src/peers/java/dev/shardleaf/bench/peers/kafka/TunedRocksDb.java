package dev.shardleaf.bench.peers.kafka;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;

/** Gives RocksDB memory for all its data, as Shardleaf has, and the filters and indexes that speed up point reads. */
public final class TunedRocksDb implements RocksDBConfigSetter {
    private final Cache cache = new LRUCache(2L << 30);

    @Override
    public void setConfig(String store, Options options, Map<String, Object> configs) {
        var tables = (BlockBasedTableConfig) options.tableFormatConfig();
        tables.setBlockCache(cache).setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash);
        options.setTableFormatConfig(tables);
        options.setOptimizeFiltersForHits(false);
        options.setMaxWriteBufferNumber(8);
        options.setMemtablePrefixBloomSizeRatio(0.05);
        options.setMemtableWholeKeyFiltering(true);
    }

    @Override
    public void close(String store, Options options) {
        cache.close();
    }
}
