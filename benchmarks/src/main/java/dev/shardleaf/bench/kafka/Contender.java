package dev.shardleaf.bench.kafka;

import dev.shardleaf.bench.harness.Setting;
import java.util.ArrayList;
import java.util.List;

/** The stores that Kafka Streams is given. */
public enum Contender {
    SHARDLEAF("Shardleaf, persistent"),
    SHARDLEAF_MEMORY("Shardleaf, in memory"),
    ROCKSDB("RocksDB, Kafka's settings"),
    ROCKSDB_TUNED("RocksDB, tuned"),
    HEAP("Kafka's in-memory store"),
    NOTHING("A store that does nothing");

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    String title() {
        return title;
    }

    List<String> jvmFlags() {
        var flags = new ArrayList<>(Setting.jvmFlags(this == HEAP ? "3g" : "1g"));
        flags.add(KafkaSuite.ONLY_ERRORS);
        return flags;
    }
}
