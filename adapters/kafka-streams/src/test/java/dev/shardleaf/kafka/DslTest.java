package dev.shardleaf.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The stores as Kafka's DSL wraps them: metered, cached, logged and timestamped. */
class DslTest {
    private final ShardleafStores stores = ShardleafStores.withMaxMemory(4 << 20);

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void countsWithEachKindOfStore(StoreKind kind) {
        KeyValueBytesStoreSupplier supplier = switch (kind) {
            case IN_MEMORY -> stores.inMemoryKeyValueStore("counts");
            case PLAIN -> stores.persistentKeyValueStore("counts");
            case TIMESTAMPED -> stores.persistentTimestampedKeyValueStore("counts");
            case WITH_HEADERS -> stores.persistentTimestampedKeyValueStoreWithHeaders("counts");
        };
        // Like RocksDB's, the plain store has no place for a timestamp.
        assertCounts(
                Map.of(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0),
                words -> words.count(Materialized.as(supplier)),
                kind == StoreKind.PLAIN ? -1 : 30);
    }

    @Test
    void becomesTheDefaultThroughTheSettings() {
        assertCounts(stores.dslConfig(), words -> words.count(Materialized.as("counts")), 30);
    }

    /** Spring Kafka builds a topology so, and Kafka then creates the suppliers without configuring them. */
    @ParameterizedTest(name = "one topology for both: {0}")
    @ValueSource(booleans = {false, true})
    void twoApplicationsWithATopologyConfigEachHaveTheirCap(boolean oneTopology) {
        ShardleafStores others = ShardleafStores.withMaxMemory(1 << 20);
        Properties first = application("first", stores.dslConfig());
        Properties second = application("second", others.dslConfig());
        Topology topology = countWords(first);
        Topology otherTopology = oneTopology ? topology : countWords(second);
        try (var one = new TopologyTestDriver(topology, first);
                var other = new TopologyTestDriver(otherTopology, second)) {
            one.createInputTopic("words", new StringSerializer(), new StringSerializer())
                    .pipeInput("to", "");
            assertThat(stores.usedBytes()).isPositive();
            assertThat(others.usedBytes()).isZero();
            other.createInputTopic("words", new StringSerializer(), new StringSerializer())
                    .pipeInput("be", "");
            assertThat(others.usedBytes()).isEqualTo(stores.usedBytes());
            assertThat(other.getKeyValueStore("counts").get("be")).isEqualTo(1L);
        }
        assertThatThrownBy(() -> new TopologyTestDriver(topology, application("third", Map.of())))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("dslConfig()");
    }

    @Test
    void backsAGlobalTable() {
        var builder = new StreamsBuilder();
        builder.globalTable(
                "names",
                Consumed.with(Serdes.String(), Serdes.String()),
                Materialized.as(stores.persistentTimestampedKeyValueStore("names")));
        var settings = new Properties();
        settings.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            var names = driver.createInputTopic("names", new StringSerializer(), new StringSerializer());
            names.pipeInput("1", "Ada");
            names.pipeInput("2", "Grace");
            names.pipeInput("1", (String) null);
            try (var rows = driver.<String, String>getKeyValueStore("names").all()) {
                assertThat(rows).toIterable().containsExactly(KeyValue.pair("2", "Grace"));
            }
            stores.verify();
        }
        assertThat(stores.reservedBytes()).isZero();
    }

    @Test
    void leavesWindowsToRocksDbAndNeedsACapForTheRest() {
        var suppliers = new ShardleafDslStoreSuppliers();
        suppliers.configure(Map.of());
        var window = new DslWindowParams(
                "w",
                Duration.ofHours(1),
                Duration.ofHours(1),
                false,
                EmitStrategy.onWindowUpdate(),
                false,
                DslStoreFormat.TIMESTAMPED);
        assertThat(suppliers.windowStore(window).metricsScope()).startsWith("rocksdb");
        assertThatThrownBy(() -> suppliers.keyValueStore(new DslKeyValueParams("counts", DslStoreFormat.PLAIN)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("dslConfig()");
    }

    private Properties application(String id, Map<String, Object> config) {
        var settings = new Properties();
        settings.putAll(config);
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, id);
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:1"); // Required, and never dialled.
        settings.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
        return settings;
    }

    private static Topology countWords(Properties settings) {
        var builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(settings)));
        builder.stream("words", Consumed.with(Serdes.String(), Serdes.String()))
                .groupByKey()
                .count(Materialized.as("counts"));
        return builder.build(settings);
    }

    private void assertCounts(
            Map<String, Object> config, Consumer<KGroupedStream<String, String>> counter, long timestamp) {
        var builder = new StreamsBuilder();
        counter.accept(builder.stream("words", Consumed.with(Serdes.String(), Serdes.String()))
                .groupByKey());
        var settings = new Properties();
        settings.putAll(config);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            var words = driver.createInputTopic("words", new StringSerializer(), new StringSerializer());
            words.pipeInput("to", "", 10);
            words.pipeInput("be", "", 20);
            words.pipeInput("to", "", 30);

            KeyValueStore<String, ValueAndTimestamp<Long>> counts = driver.getTimestampedKeyValueStore("counts");
            assertThat(counts.get("to")).isEqualTo(ValueAndTimestamp.make(2L, timestamp));
            var answer = driver.getAllStateStores()
                    .get("counts")
                    .query(RangeQuery.<String, Long>withNoBounds(), PositionBound.unbounded(), new QueryConfig(false));
            try (var rows = answer.getResult()) {
                assertThat(rows).toIterable().containsExactly(KeyValue.pair("be", 1L), KeyValue.pair("to", 2L));
            }
            assertThat(answer.getPosition()).isEqualTo(Position.emptyPosition().withComponent("words", 0, 2));
            assertThat(stores.usedBytes()).isPositive();
            stores.verify();
        }
        assertThat(stores.reservedBytes()).isZero();
    }
}
