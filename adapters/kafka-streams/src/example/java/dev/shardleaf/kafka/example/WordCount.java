package dev.shardleaf.kafka.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.kafka.ShardleafStores;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.state.QueryableStoreTypes;

/**
 * One instance of the application. For each line on its standard input it prints how many records it has restored, and the
 * counts that it holds. It closes when that input ends.
 */
public final class WordCount {
    static final String TOPIC = "lines";
    static final String REPORT = "report";

    private WordCount() {}

    /** Takes the broker's address, a state directory and a processing guarantee. */
    public static void main(String[] args) throws IOException {
        ShardleafStores stores = ShardleafStores.withMaxMemory(64 << 20);

        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(TOPIC, Consumed.with(Serdes.String(), Serdes.String()))
                .flatMapValues(line -> List.of(line.split(" ")))
                .groupBy((key, word) -> word, Grouped.with(Serdes.String(), Serdes.String()))
                .count(Materialized.as(stores.persistentTimestampedKeyValueStore("counts")));

        var streams = new KafkaStreams(builder.build(), settings(args[0], args[1], args[2]));
        var restored = new RestoredRecords();
        streams.setGlobalStateRestoreListener(restored);
        streams.start();
        var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        while (requests.readLine() != null) {
            System.out.println(REPORT + " " + restored.count + " " + localCounts(streams));
        }
        stores.verify();
        streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }

    /** The timeouts are far shorter than is wise in production, so that the takeover is quick. */
    private static Properties settings(String broker, String stateDirectory, String guarantee) {
        Properties settings = LoopbackBroker.clientSettings(broker);
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, "word-count");
        settings.put(StreamsConfig.STATE_DIR_CONFIG, stateDirectory);
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee);
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 100);
        settings.put("session.timeout.ms", 4000);
        settings.put("heartbeat.interval.ms", 250);
        settings.put("transaction.timeout.ms", 4000);
        return settings;
    }

    /** An interactive query, on another thread than the one that counts. */
    private static String localCounts(KafkaStreams streams) {
        var counts = new StringJoiner(" ");
        try (var all = streams.store(StoreQueryParameters.fromNameAndType(
                        "counts", QueryableStoreTypes.<String, Long>keyValueStore()))
                .all()) {
            all.forEachRemaining(row -> counts.add(row.key + "=" + row.value));
            return counts.toString();
        } catch (InvalidStateStoreException rebalancing) {
            return "";
        }
    }

    private static final class RestoredRecords implements StateRestoreListener {
        final AtomicLong count = new AtomicLong();

        @Override
        public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {}

        @Override
        public void onBatchRestored(TopicPartition changelog, String store, long lastOffset, long records) {
            count.addAndGet(records);
        }

        @Override
        public void onRestoreEnd(TopicPartition changelog, String store, long records) {}
    }
}
