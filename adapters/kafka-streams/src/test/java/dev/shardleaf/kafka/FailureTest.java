package dev.shardleaf.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store's failure stops its task, even where the application skips the records that fail. */
class FailureTest {
    private static final int CAP = 1 << 20;
    private static final String NAMES_THE_CAP = "cap of %,d bytes".formatted(CAP);
    private static final String VALUE = "x".repeat(40_000);
    private static final Map<String, Object> SKIPPING = Map.of(
            StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG, LogAndContinueProcessingExceptionHandler.class);

    private final ShardleafStores stores = ShardleafStores.withMaxMemory(CAP);
    private final StreamsBuilder builder = new StreamsBuilder();
    private final AtomicInteger accepted = new AtomicInteger();

    @TempDir
    Path directory;

    @AfterEach
    void nothingIsHeld() {
        assertThat(stores.reservedBytes()).isZero();
    }

    @ParameterizedTest(name = "a cache of {0} bytes")
    @ValueSource(ints = {0, 1000, 10 << 20})
    void aFullStoreStopsAReduction(int cacheBytes) {
        builder.<String, String>stream("in")
                .groupByKey()
                .reduce((a, b) -> b, Materialized.as(stores.persistentTimestampedKeyValueStore("rows")))
                .toStream()
                .to("out");
        try (var driver = start(Task.with(SKIPPING, StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, cacheBytes))) {
            assertStops(i -> send(driver, "" + i, VALUE), NAMES_THE_CAP);
            assertThat(sent(driver, "out")).isPositive().isEqualTo(accepted.get());
            stores.verify();
        }
    }

    @Test
    void aFullStoreStopsAPunctuator() {
        process((rows, key) -> rows.put(key, VALUE));
        try (var driver = start(SKIPPING)) {
            assertStops(i -> driver.advanceWallClockTime(Duration.ofSeconds(1)), NAMES_THE_CAP);
        }
    }

    @Test
    void aFullStoreSendsNoRecordToTheDeadLetterQueue() {
        process((rows, key) -> rows.put(key, VALUE));
        try (var driver = start(Map.of(StreamsConfig.ERRORS_DEAD_LETTER_QUEUE_TOPIC_NAME_CONFIG, "bad"))) {
            assertStops(i -> send(driver, "" + i, ""), NAMES_THE_CAP);
            assertThat(driver.producedTopicNames()).doesNotContain("bad");
        }
    }

    @Test
    void aFailureThatAProcessorDisguisesStopsTheCommitOfItsInput() {
        process((rows, key) -> {
            try {
                rows.put(key, VALUE);
            } catch (RuntimeException e) {
                throw new IllegalStateException("Bad record", e);
            }
        });
        var driver = start(SKIPPING);
        assertStops(i -> send(driver, "" + i, ""), NAMES_THE_CAP);
        assertThat(driver.getKeyValueStore("rows").approximateNumEntries()).isEqualTo(accepted.get());
        driver.getAllStateStores().get("rows").close();
        driver.close();
    }

    @Test
    void aValuePastOurLimitStopsTheTask() {
        process((rows, key) -> rows.put(key, "x".repeat((16 << 20) + 1)));
        try (var driver = start(SKIPPING)) {
            assertStops(i -> send(driver, "a", ""), "Store 'rows' of task 0_0");
        }
    }

    @Test
    void aFailedDiskStopsTheTask() {
        process((rows, key) -> {
            try {
                Utils.delete(directory.resolve("app/0_0/shardleaf").toFile());
            } catch (IOException e) {
                throw new AssertionError(e);
            }
            for (int i = 0; i < 10; i++) {
                rows.put(key, VALUE);
            }
        });
        var driver = start(Task.with(SKIPPING, HostSettings.MIN_REWRITE_BYTES_CONFIG, 4096L));
        assertStops(i -> send(driver, "a", ""), "cannot be used");
        assertThat(accepted).hasValue(0);
        assertThatThrownBy(driver::close).hasStackTraceContaining("cannot be used");
    }

    @Test
    void aClosedStoreStopsItsTaskAndTellsAQueryToLookAgain() {
        process((rows, key) -> rows.put(key, ""));
        try (var driver = start(SKIPPING)) {
            KeyValueStore<String, String> rows = driver.getKeyValueStore("rows");
            rows.close();
            assertStops(i -> send(driver, "a", ""), "not open");
            assertThat(CompletableFuture.supplyAsync(() -> rows.get("a")))
                    .failsWithin(Duration.ofMinutes(1))
                    .withThrowableThat()
                    .withCauseInstanceOf(InvalidStateStoreException.class);
        }
    }

    @Test
    void aBadRecordIsStillSkipped() {
        process((rows, key) -> rows.put(key, ""));
        try (var driver = start(SKIPPING)) {
            send(driver, null, "");
            send(driver, "a", "");
            assertThat(driver.getKeyValueStore("rows").approximateNumEntries()).isEqualTo(1);
        }
    }

    @Test
    void noCommitVouchesForARefusedWrite() {
        try (Task task = new Task(stores.persistentKeyValueStore("rows"), directory, SKIPPING)) {
            task.offset();
            task.put("a", "1");
            task.commit(0);
            assertStops(i -> task.put("" + i, VALUE), NAMES_THE_CAP);
            assertThatThrownBy(() -> task.store.delete(Task.key("a"))).hasMessageContaining(NAMES_THE_CAP);
            task.commit(1000);
            task.close();
            task.init();
            assertThat(task.offset()).isZero();
            assertThat(task.rows()).containsExactly("a=1");
        }
    }

    /** While Kafka reprocesses a global store's topic it skips whatever throws, and then commits the store. */
    @ParameterizedTest(name = "skipped: {0}")
    @ValueSource(booleans = {false, true})
    void aGlobalStoreThatLacksARowIsNeitherReadNorCommitted(boolean skipped) {
        try (var task = new Task(stores.persistentKeyValueStore("rows"), directory, SKIPPING, new TaskId(-1, -1))) {
            task.offset();
            assertStops(i -> task.put("" + i, VALUE), NAMES_THE_CAP);
            if (skipped) {
                assertThatThrownBy(() -> task.put("small", "")).hasMessageContaining(NAMES_THE_CAP);
                assertThatThrownBy(() -> task.commit(1000)).hasMessageContaining(NAMES_THE_CAP);
            }
            task.commit(1000); // Of the dying thread. If it threw, Kafka would start the application all the same.
            assertThatThrownBy(task::rows).hasMessageContaining(NAMES_THE_CAP);
            task.init();
            assertThat(task.offset()).isNull();
        }
    }

    /** Kafka's cache forgets the entries that it failed to flush, and a global thread commits as it dies. */
    @Test
    void aFullGlobalTableDoesNotCommitPastTheRowsThatItsCacheLost() {
        builder.globalTable("in", Materialized.as(stores.persistentTimestampedKeyValueStore("rows")));
        try (var driver = start(Map.of(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 1000))) {
            assertStops(i -> send(driver, "" + i, VALUE), NAMES_THE_CAP);
            driver.getAllStateStores().get("rows").commit(Map.of(new TopicPartition("in", 0), 1000L));
            assertThat(LogContents.read(directory.resolve("app/global/shardleaf/rows"), StoreKind.TIMESTAMPED))
                    .satisfies(files -> assertThat(files.commit().offsets()).doesNotContainValue(1000L));
        }
    }

    @Test
    void aClosedGlobalTableStopsTheTasksThatJoinIt() {
        var table = builder.<String, String>globalTable(
                "names", Materialized.as(stores.persistentTimestampedKeyValueStore("rows")));
        builder.<String, String>stream("in").leftJoin(table, (key, value) -> key, (value, name) -> name);
        try (var driver = start(SKIPPING)) {
            driver.getAllStateStores().get("rows").close();
            assertStops(i -> send(driver, "a", ""), "not open");
        }
    }

    private void assertStops(IntConsumer step, String reason) {
        assertThatThrownBy(() -> {
                    for (; accepted.get() < 40; accepted.incrementAndGet()) {
                        step.accept(accepted.get());
                    }
                })
                .isInstanceOf(StreamsException.class)
                .hasStackTraceContaining(reason);
    }

    /** Adds a processor that does this for each record's key, and once a second for a new key. */
    private void process(BiConsumer<KeyValueStore<String, String>, String> action) {
        builder.addStateStore(
                Stores.keyValueStoreBuilder(stores.persistentKeyValueStore("rows"), Serdes.String(), Serdes.String()));
        builder.<String, String>stream("in")
                .process(
                        () -> new Processor<String, String, Void, Void>() {
                            private KeyValueStore<String, String> rows;

                            @Override
                            public void init(ProcessorContext<Void, Void> context) {
                                rows = context.getStateStore("rows");
                                context.schedule(
                                        Duration.ofSeconds(1),
                                        PunctuationType.WALL_CLOCK_TIME,
                                        time -> action.accept(rows, "" + time));
                            }

                            @Override
                            public void process(Record<String, String> record) {
                                action.accept(rows, record.key());
                            }
                        },
                        "rows");
    }

    private TopologyTestDriver start(Map<String, Object> config) {
        var settings = new Properties();
        settings.putAll(config);
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, "app");
        settings.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        return new TopologyTestDriver(builder.build(), settings);
    }

    private static void send(TopologyTestDriver driver, String key, String value) {
        driver.createInputTopic("in", new StringSerializer(), new StringSerializer())
                .pipeInput(key, value);
    }

    private static long sent(TopologyTestDriver driver, String topic) {
        return driver.createOutputTopic(topic, new StringDeserializer(), new StringDeserializer())
                .getQueueSize();
    }
}
