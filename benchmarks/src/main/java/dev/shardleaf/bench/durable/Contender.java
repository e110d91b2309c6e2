package dev.shardleaf.bench.durable;

import dev.shardleaf.IndexKind;
import dev.shardleaf.bench.harness.Peers;
import java.nio.file.Path;

/** The stores that the suite compares. */
enum Contender {
    TREE("Shardleaf, tree"),
    HASH("Shardleaf, hash"),
    ROCKSDB("RocksDB");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    IndexKind index() {
        return IndexKind.valueOf(name());
    }

    DurableStore in(Path directory) throws ReflectiveOperationException {
        return this == ROCKSDB
                ? Peers.open("RocksDbDirectory", DurableStore.class, directory)
                : new ShardleafDirectory(directory, index());
    }
}
