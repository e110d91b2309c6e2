package dev.shardleaf.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.internals.ChangelogRecordDeserializationHelper;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.state.internals.PositionSerde;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Interactive queries, and iterators that outlive what they read. */
class QueryTest {
    private static final QueryConfig CONFIG = new QueryConfig(false);

    private final ShardleafStores stores = ShardleafStores.withMaxMemory(4 << 20);

    @TempDir
    Path directory;

    @Test
    void queriesAnswerWithAPositionAndKeepToTheirBound() {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.processing(5);
            List.of("a", "b", "c").forEach(key -> task.put(key, key + "!"));
            KeyQuery<Bytes, byte[]> query = KeyQuery.withKey(Task.key("b"));

            var answer = task.store.query(query, PositionBound.at(at(5)), CONFIG);
            assertThat(answer.getResult()).asString(UTF_8).isEqualTo("b!");
            assertThat(answer.getPosition()).isEqualTo(at(5));
            assertThat(task.store.query(query, PositionBound.at(at(6)), CONFIG).getFailureReason())
                    .isEqualTo(FailureReason.NOT_UP_TO_BOUND);

            RangeQuery<Bytes, byte[]> range =
                    RangeQuery.<Bytes, byte[]>withUpperBound(Task.key("b")).withDescendingKeys();
            try (var rows =
                    task.store.query(range, PositionBound.unbounded(), CONFIG).getResult()) {
                assertThat(rows).toIterable().extracting(row -> row.key).containsExactly(Task.key("b"), Task.key("a"));
            }
            task.close();
            assertThat(task.store
                            .query(query, PositionBound.unbounded(), CONFIG)
                            .getFailureMessage())
                    .contains("not open");
        }
    }

    @Test
    void aRestoreBringsThePositionOfItsRecords() {
        try (Task task = open(Map.of(StreamsConfig.InternalConfig.IQ_CONSISTENCY_OFFSET_VECTOR_ENABLED, true))) {
            var record = new ConsumerRecord<>("log", 0, 0, new byte[1], new byte[1]);
            record.headers()
                    .add(ChangelogRecordDeserializationHelper.CHANGELOG_VERSION_HEADER_RECORD_CONSISTENCY)
                    .add(
                            ChangelogRecordDeserializationHelper.CHANGELOG_POSITION_HEADER_KEY,
                            PositionSerde.serialize(at(9)).array());
            task.restore(List.of(record));
            assertThat(task.store.getPosition()).isEqualTo(at(9));
        }
    }

    @Test
    void committedReadsAreRefusedWhereKafkaPromisesThem() {
        try (Task task = open(Task.TRANSACTIONAL)) {
            assertThat(task.store.readOnly(IsolationLevel.READ_UNCOMMITTED).approximateNumEntries())
                    .isZero();
            assertThatThrownBy(() -> task.store.readOnly(IsolationLevel.READ_COMMITTED))
                    .hasMessageContaining("cannot hide uncommitted");
            var committed = new QueryConfig(false, IsolationLevel.READ_COMMITTED);
            assertThatThrownBy(() -> task.store.query(RangeQuery.withNoBounds(), PositionBound.unbounded(), committed))
                    .hasMessageContaining("cannot hide uncommitted");
        }
    }

    /** Kafka's cache and the wrappers of the DSL's stores answer queries without telling the store their level. */
    @Test
    void committedReadsAsTheApplicationsDefaultAreRefusedAtOnce() {
        String level = StreamsConfig.DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_CONFIG;
        for (String spelling : List.of("READ_COMMITTED", "read_committed")) {
            assertThatThrownBy(() -> open(Task.with(Task.TRANSACTIONAL, level, spelling)))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContainingAll("cannot hide uncommitted", level);
        }
        assertThat(stores.reservedBytes()).isZero();
        // Without transactional stores, Kafka gives the setting no meaning.
        try (Task task = open(Task.with(Task.EXACTLY_ONCE, level, "READ_COMMITTED"))) {
            task.put("a", "1");
            assertThat(task.store.readOnly(IsolationLevel.READ_COMMITTED).get(Task.key("a")))
                    .isNotNull();
        }
    }

    @Test
    void iteratorsEndWithTheirCloseOrTheirStores() {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            task.put("a", "1");
            var closed = task.store.all();
            closed.next();
            assertThatThrownBy(closed::next).isInstanceOf(NoSuchElementException.class);
            closed.close();
            closed.close();
            assertThatThrownBy(closed::hasNext).isInstanceOf(InvalidStateStoreException.class);

            var orphan = task.store.all();
            task.close();
            assertThatThrownBy(() -> task.store.get(Task.key("a"))).isInstanceOf(InvalidStateStoreException.class);
            task.init();
            assertThatThrownBy(orphan::next)
                    .isInstanceOf(InvalidStateStoreException.class)
                    .hasMessageContaining("closed under");
            orphan.close();
        }
    }

    @Test
    void aLoopThatAddsKeysAheadOfItselfEnds() {
        try (Task task = open(Task.AT_LEAST_ONCE)) {
            for (int i = 0; i < 100; i++) {
                task.put("" + i, "");
            }
            try (var all = task.store.all()) {
                all.forEachRemaining(row -> task.put("z" + row.key, ""));
            }
            assertThat(task.store.approximateNumEntries()).isEqualTo(200);
        }
    }

    @Test
    @Timeout(60)
    void anotherThreadSeesOneMomentOrAClosedStore() {
        try (Task task = new Task(stores.inMemoryKeyValueStore("rows"), directory, Task.AT_LEAST_ONCE)) {
            var scans = new AtomicInteger();
            var reader = CompletableFuture.runAsync(() -> {
                while (scans.get() < 200) {
                    try {
                        List<String> rows = task.rows();
                        if (!rows.isEmpty()) {
                            assertThat(rows).hasSize(100);
                            assertThat(rows.stream()
                                            .map(row -> row.substring(row.indexOf('=')))
                                            .distinct())
                                    .hasSize(1);
                            scans.incrementAndGet();
                        }
                    } catch (InvalidStateStoreException closedMeanwhile) {
                        Thread.onSpinWait();
                    }
                }
            });
            for (int round = 0; !reader.isDone(); round++) {
                var batch = new ArrayList<KeyValue<Bytes, byte[]>>();
                for (int i = 0; i < 100; i++) {
                    batch.add(KeyValue.pair(Task.key("" + i), ("" + round).getBytes(UTF_8)));
                }
                task.store.putAll(batch);
                if (round % 50 == 49) {
                    task.close();
                    task.init();
                }
            }
            reader.join();
            stores.verify();
        }
    }

    private Task open(Map<String, Object> config) {
        return new Task(stores.persistentKeyValueStore("rows"), directory, config);
    }

    private static Position at(long offset) {
        return Position.emptyPosition().withComponent("input", 0, offset);
    }
}
