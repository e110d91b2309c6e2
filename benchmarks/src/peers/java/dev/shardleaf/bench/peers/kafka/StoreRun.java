package dev.shardleaf.bench.peers.kafka;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.state.KeyValueStore;

/** Times a store with no broker: puts and gets in a task of Kafka's test driver, and the calls that a restore makes. */
public final class StoreRun {
    private static final int CALLS_PER_COMMIT = 100_000;
    /** Kafka Streams' default for {@code max.poll.records}. */
    private static final int RECORDS_PER_BATCH = 1000;

    private static final int WARM_UP_ENTRIES = 300_000;
    private static final TopicPartition CHANGELOG = new TopicPartition("changelog", 0);

    private final Subject subject;
    private final Map<String, Double> figures = new HashMap<>();
    private Runnable onRecord = () -> {};

    private StoreRun(Subject subject) {
        this.subject = subject;
    }

    public static void main(String[] args) {
        Forked.run(() -> {
            Subject subject = Subject.of(args);
            new StoreRun(new Subject(subject.contender(), subject.directory().resolve("warm-up"), WARM_UP_ENTRIES, 0))
                    .run();
            Forked.report(new StoreRun(subject).run());
        });
    }

    private Map<String, Double> run() {
        putAndGet();
        restore();
        return figures;
    }

    private void putAndGet() {
        var topology = new Topology()
                .addSource("source", Subject.TOPIC)
                .addProcessor("work", () -> (Processor<byte[], byte[], Void, Void>) record -> onRecord.run(), "source")
                .addStateStore(subject.builder().withLoggingDisabled(), "work");
        try (var driver = new TopologyTestDriver(topology, subject.settings("calls"))) {
            var input = driver.createInputTopic(Subject.TOPIC, new ByteArraySerializer(), new ByteArraySerializer());
            KeyValueStore<byte[], byte[]> store = driver.getKeyValueStore(Subject.STORE);
            int entries = subject.entries();
            IntConsumer get = draw -> {
                int index = Keys.pick(draw, entries);
                subject.check(store.get(Subject.key(index)), index, Subject.OVERWRITTEN);
            };
            figures.put(
                    "put, new keys",
                    time(input, entries, index -> store.put(Subject.key(index), Subject.value(index, Values.LOADED))));
            figures.put("put, overwriting", time(input, entries, draw -> {
                int index = Subject.scattered(draw, entries);
                store.put(Subject.key(index), Subject.value(index, Subject.OVERWRITTEN));
            }));
            time(input, entries / 4, get); // Fills RocksDB's block cache.
            figures.put("get", time(input, entries / 4, draw -> get.accept(entries + draw)));
        }
    }

    /** Returns nanoseconds for a call. The driver commits the task after each record, which is timed too. */
    private double time(TestInputTopic<byte[], byte[]> input, int calls, IntConsumer call) {
        long start = System.nanoTime();
        for (int done = 0; done < calls; done += CALLS_PER_COMMIT) {
            int first = done;
            onRecord = () -> {
                for (int i = first; i < Math.min(calls, first + CALLS_PER_COMMIT); i++) {
                    call.accept(i);
                }
            };
            input.pipeInput(new byte[0]);
        }
        return (System.nanoTime() - start) / (double) calls;
    }

    private void restore() {
        var mock = new MockProcessorContext<Void, Void>(
                        subject.settings("restore"),
                        new TaskId(0, 0),
                        subject.directory().resolve("restore").toFile())
                .getStateStoreContext();
        KeyValueStore<Bytes, byte[]> store = subject.supplier().get();
        RecordBatchingStateRestoreCallback callback = open(store, mock);
        long nanos = 0;
        for (int done = 0; done < subject.entries(); done += RECORDS_PER_BATCH) {
            var batch = new ArrayList<ConsumerRecord<byte[], byte[]>>();
            for (int index = done; index < Math.min(subject.entries(), done + RECORDS_PER_BATCH); index++) {
                batch.add(new ConsumerRecord<>(
                        CHANGELOG.topic(), 0, index, Subject.key(index), Subject.value(index, Values.LOADED)));
            }
            nanos += nanosOf(() -> callback.restoreBatch(batch));
        }
        nanos += nanosOf(() -> store.commit(Map.of(CHANGELOG, subject.entries() - 1L)));
        figures.put("restore", nanos / (double) subject.entries());
        checkSample(store);

        figures.put("close", nanosOf(store::close) / 1e6);
        figures.put("open", nanosOf(() -> open(store, mock)) / 1e6);
        if (store.persistent()) {
            checkSample(store);
        }
        store.close();
    }

    private void checkSample(KeyValueStore<Bytes, byte[]> store) {
        for (int index = 0; index < subject.entries(); index += 101) {
            subject.check(store.get(Bytes.wrap(Subject.key(index))), index, Values.LOADED);
        }
    }

    /** Initialises the store with Kafka's mock context, and returns the callback that it registers there. */
    private RecordBatchingStateRestoreCallback open(KeyValueStore<Bytes, byte[]> store, StateStoreContext mock) {
        var callback = new AtomicReference<RecordBatchingStateRestoreCallback>();
        InvocationHandler handler = (proxy, method, args) -> {
            if (method.getName().equals("register")) {
                callback.set((RecordBatchingStateRestoreCallback) args[1]);
            }
            return method.invoke(mock, args);
        };
        store.init(
                (StateStoreContext) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {StateStoreContext.class}, handler),
                store);
        store.committedOffset(CHANGELOG);
        return Objects.requireNonNull(callback.get());
    }

    private static long nanosOf(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return System.nanoTime() - start;
    }
}
