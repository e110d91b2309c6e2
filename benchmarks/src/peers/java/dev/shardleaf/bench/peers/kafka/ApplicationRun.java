package dev.shardleaf.bench.peers.kafka;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Values;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;

/** A real application: it gets and puts for each input record, with a changelog, and then restores from that with no local state. */
public final class ApplicationRun implements StateRestoreListener {
    static final int PRODUCER_BATCH_BYTES = 256 << 10;

    private final Subject subject;
    private final int keys;
    private final String applicationId = "bench-" + ProcessHandle.current().pid();
    private CompletableFuture<Double> nanosPerRecord = new CompletableFuture<>();
    private volatile long restoreStart;

    private ApplicationRun(Subject subject) {
        this.subject = subject;
        this.keys = subject.entries() / 2;
    }

    public static void main(String[] args) {
        Forked.run(() -> {
            var run = new ApplicationRun(Subject.of(args));
            double process = run.runUntilTimed();
            Forked.report(Map.of("process", process, "restore", run.runUntilTimed()));
        });
    }

    /** Returns the key of an input record. The second pass has another order than the first, in which rows lie. */
    static int indexOf(int record, int keys) {
        return record < keys ? record : Subject.scattered(record - keys, keys);
    }

    @Override
    public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {
        restoreStart = System.nanoTime();
    }

    @Override
    public void onBatchRestored(TopicPartition changelog, String store, long lastOffset, long records) {}

    @Override
    public void onRestoreEnd(TopicPartition changelog, String store, long records) {
        if (records > 0) {
            nanosPerRecord.complete((System.nanoTime() - restoreStart) / (double) records);
        }
    }

    private double runUntilTimed() throws Exception {
        var topology = new Topology()
                .addSource("source", Subject.TOPIC)
                .addProcessor("work", Updater::new, "source")
                .addStateStore(subject.builder(), "work");
        Properties settings = subject.settings(applicationId);
        settings.put("producer.batch.size", PRODUCER_BATCH_BYTES);
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000);
        nanosPerRecord = new CompletableFuture<>();
        var streams = new KafkaStreams(topology, settings);
        streams.setGlobalStateRestoreListener(this);
        streams.setUncaughtExceptionHandler(failure -> {
            nanosPerRecord.completeExceptionally(failure);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
        double result = nanosPerRecord.get(10, TimeUnit.MINUTES);
        checkSample(streams);
        streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        streams.cleanUp();
        return result;
    }

    private void checkSample(KafkaStreams streams) throws InterruptedException {
        while (streams.state() == KafkaStreams.State.REBALANCING) {
            Thread.sleep(10);
        }
        var store = streams.store(StoreQueryParameters.fromNameAndType(
                Subject.STORE, QueryableStoreTypes.<byte[], byte[]>keyValueStore()));
        for (int index = 0; index < keys; index += 101) {
            subject.check(store.get(Subject.key(index)), index, Subject.OVERWRITTEN);
        }
    }

    private final class Updater implements Processor<byte[], byte[], Void, Void> {
        @SuppressWarnings("NullAway.Init") // Kafka calls init first.
        private KeyValueStore<byte[], byte[]> store;

        private int seen;
        private long start;

        @Override
        public void init(ProcessorContext<Void, Void> context) {
            store = context.getStateStore(Subject.STORE);
        }

        @Override
        public void process(Record<byte[], byte[]> record) {
            if (seen == 0) {
                start = System.nanoTime();
            }
            byte[] old = store.get(record.key());
            if (seen >= keys) {
                subject.check(old, indexOf(seen, keys), Values.LOADED);
            }
            store.put(record.key(), record.value());
            if (++seen == 2 * keys) {
                nanosPerRecord.complete((System.nanoTime() - start) / (double) seen);
            }
        }
    }
}
