package dev.shardleaf.bench.bytes;

import dev.shardleaf.IndexKind;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.bytes.ByteStore.Shape;
import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Setting;
import java.util.List;

/** The stores that are compared in one process. */
public enum Contender implements Race.Entrant {
    SHARDLEAF("Shardleaf, tree"),
    SHARDLEAF_HASH("Shardleaf, hash"),
    SHARDLEAF_HASH_1("Shardleaf, hash, 1 partition"),
    LMDB("LMDB"),
    ROCKSDB("RocksDB"),
    MVSTORE("H2 MVStore"),
    SKIPLIST("`ConcurrentSkipListMap`"),
    CHRONICLE("Chronicle Map"),
    IGNITE("Apache Ignite");

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    public boolean isOrdered() {
        return this != SHARDLEAF_HASH && this != SHARDLEAF_HASH_1 && this != CHRONICLE && this != IGNITE;
    }

    @Override
    public String title() {
        return title;
    }

    @Override
    public List<String> jvmFlags() {
        return switch (this) {
            case SHARDLEAF, SHARDLEAF_HASH, SHARDLEAF_HASH_1, ROCKSDB -> Setting.jvmFlags("1g");
            case MVSTORE, SKIPLIST -> Setting.jvmFlags("6g"); // Their data is on the heap.
            case LMDB -> Peers.lmdbFlags();
            case CHRONICLE -> Peers.chronicleFlags();
            case IGNITE -> Peers.igniteFlags();
        };
    }

    public ByteStore open(Shape shape) throws ReflectiveOperationException {
        TableOptions hash = TableOptions.defaults().index(IndexKind.HASH);
        return switch (this) {
            case SHARDLEAF -> new ShardleafBytes(TableOptions.defaults(), shape);
            case SHARDLEAF_HASH -> new ShardleafBytes(hash, shape);
            case SHARDLEAF_HASH_1 -> new ShardleafBytes(hash.partitions(1), shape);
            case SKIPLIST -> new SkipListBytes();
            case LMDB -> peer("LmdbBytes", shape);
            case ROCKSDB -> peer("RocksDbBytes", shape);
            case MVSTORE -> peer("H2Bytes", shape);
            case CHRONICLE -> peer("ChronicleBytes", shape);
            case IGNITE -> peer("IgniteBytes", shape);
        };
    }

    private static ByteStore peer(String adapter, Shape shape) throws ReflectiveOperationException {
        return Peers.load(adapter, ByteStore.class).getConstructor(Shape.class).newInstance(shape);
    }
}
