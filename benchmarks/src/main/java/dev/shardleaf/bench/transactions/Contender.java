package dev.shardleaf.bench.transactions;

import dev.shardleaf.IndexKind;
import dev.shardleaf.bench.harness.Peers;
import java.nio.file.Path;

/** The stores that the suite compares. */
public enum Contender {
    TREE("Shardleaf, tree"),
    HASH("Shardleaf, hash"),
    ROCKSDB("RocksDB"),
    ROCKSDB_HASH("RocksDB, hash memtable");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    boolean isPeer() {
        return this == ROCKSDB || this == ROCKSDB_HASH;
    }

    /** Returns the peer that offers the same: keys in order, or not. */
    Contender peer() {
        return this == TREE ? ROCKSDB : ROCKSDB_HASH;
    }

    TransactionalStore in(Path directory) throws ReflectiveOperationException {
        return isPeer()
                ? Peers.open(
                        this == ROCKSDB ? "RocksDbTransactions" : "RocksDbTransactions$Hashed",
                        TransactionalStore.class,
                        directory)
                : new ShardleafTransactions(IndexKind.valueOf(name()));
    }
}
