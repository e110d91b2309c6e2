package dev.shardleaf.bench.embedded;

import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Setting;
import java.nio.file.Path;
import java.util.List;

/** The stores that the single-key workload compares. */
enum Contender {
    SHARDLEAF("Shardleaf"),
    LMDB("LMDB"),
    ROCKSDB("RocksDB"),
    MVSTORE("H2 MVStore"),
    SKIPLIST("`ConcurrentSkipListMap`"),
    IGNITE("Apache Ignite");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    List<String> jvmFlags() {
        return switch (this) {
            case SHARDLEAF, ROCKSDB -> Setting.jvmFlags("1g");
            case MVSTORE, SKIPLIST -> Setting.jvmFlags("6g"); // Their data is on the heap; room makes collections rare.
            case LMDB -> Peers.lmdbFlags();
            case IGNITE -> Peers.igniteFlags();
        };
    }

    KeyValueStore open(Path directory) throws ReflectiveOperationException {
        return switch (this) {
            case SHARDLEAF -> new ShardleafStore();
            case SKIPLIST -> new SkipListStore();
            case LMDB -> Peers.open("LmdbStore", KeyValueStore.class, directory);
            case ROCKSDB -> Peers.open("RocksDbStore", KeyValueStore.class, directory);
            case MVSTORE -> Peers.open("H2Store", KeyValueStore.class, directory);
            case IGNITE -> Peers.open("IgniteStore", KeyValueStore.class, directory);
        };
    }
}
