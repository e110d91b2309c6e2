package dev.shardleaf.bench.bytes;

import dev.shardleaf.IndexKind;
import dev.shardleaf.bench.bytes.ByteStore.Shape;
import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Setting;
import java.util.List;

/** The contenders that keep their data off the heap. */
public enum OffHeap implements Race.Entrant {
    SHARDLEAF("Shardleaf, tree"),
    SHARDLEAF_HASH("Shardleaf, hash"),
    LMDB("LMDB"),
    ROCKSDB("RocksDB"),
    MVSTORE("H2 MVStore"),
    CHRONICLE("Chronicle Map"),
    IGNITE("Apache Ignite");

    private final String title;

    OffHeap(String title) {
        this.title = title;
    }

    public boolean isOrdered() {
        return this != SHARDLEAF_HASH && this != CHRONICLE && this != IGNITE;
    }

    @Override
    public String title() {
        return title;
    }

    @Override
    public List<String> jvmFlags() {
        return switch (this) {
            case SHARDLEAF, SHARDLEAF_HASH, ROCKSDB -> Setting.jvmFlags("1g");
            case MVSTORE -> Setting.jvmFlags("6g"); // Its page cache is on the heap.
            case LMDB -> Peers.lmdbFlags();
            case CHRONICLE -> Peers.chronicleFlags();
            case IGNITE -> Peers.igniteFlags();
        };
    }

    public ByteStore open(Shape shape) throws ReflectiveOperationException {
        return switch (this) {
            case SHARDLEAF -> new ShardleafBytes(IndexKind.TREE);
            case SHARDLEAF_HASH -> new ShardleafBytes(IndexKind.HASH);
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
