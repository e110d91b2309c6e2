package dev.shardleaf.bench.peers.kafka;

import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.bench.kafka.Contender;
import dev.shardleaf.kafka.ShardleafStores;
import dev.shardleaf.kafka.example.LoopbackBroker;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** What a forked JVM is to measure, and the rows that it does so with. */
record Subject(Contender contender, Path directory, int entries, int brokerPort) {
    static final String STORE = "rows";
    static final String TOPIC = "input";
    static final int VALUE_BYTES = 100;
    static final int OVERWRITTEN = Values.LOADED + 1;

    static Subject of(String[] args) {
        return new Subject(
                Contender.valueOf(args[0]), Path.of(args[1]), Integer.parseInt(args[2]), Integer.parseInt(args[3]));
    }

    static byte[] key(int index) {
        return ByteBuffer.allocate(Long.BYTES).putLong(Keys.at(index)).array();
    }

    static byte[] value(int index, int version) {
        return Values.fill(new byte[VALUE_BYTES], Keys.at(index), version);
    }

    /** Gives each index below the count once, far from the one before: the stride is a prime that is larger than any count. */
    static int scattered(int draw, int count) {
        return (int) (draw * 2_654_435_761L % count);
    }

    void check(byte @Nullable [] value, int index, int version) {
        if (contender != Contender.NOTHING) {
            Values.check(value, VALUE_BYTES, Keys.at(index), version);
        }
    }

    KeyValueBytesStoreSupplier supplier() {
        return switch (contender) {
            case SHARDLEAF -> ShardleafStores.withMaxMemory(8L << 30).persistentKeyValueStore(STORE);
            case SHARDLEAF_MEMORY -> ShardleafStores.withMaxMemory(8L << 30).inMemoryKeyValueStore(STORE);
            case ROCKSDB, ROCKSDB_TUNED -> Stores.persistentKeyValueStore(STORE);
            case HEAP -> Stores.inMemoryKeyValueStore(STORE);
            case NOTHING -> NothingStore.supplier(STORE);
        };
    }

    /** Has no record cache, so that every call reaches the store. */
    StoreBuilder<KeyValueStore<byte[], byte[]>> builder() {
        return Stores.keyValueStoreBuilder(supplier(), Serdes.ByteArray(), Serdes.ByteArray());
    }

    Properties settings(String applicationId) {
        Properties settings = LoopbackBroker.clientSettings("127.0.0.1:" + brokerPort);
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        if (contender == Contender.ROCKSDB_TUNED) {
            settings.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, TunedRocksDb.class);
        }
        return settings;
    }
}
