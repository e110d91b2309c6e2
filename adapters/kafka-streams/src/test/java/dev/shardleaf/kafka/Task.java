package dev.shardleaf.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;

/** Plays Kafka's part for one store: opens, restores and commits it, with the calls that a task makes. */
final class Task implements AutoCloseable {
    static final TopicPartition CHANGELOG = new TopicPartition("app-rows-changelog", 0);
    static final Map<String, Object> AT_LEAST_ONCE = Map.of();
    static final Map<String, Object> EXACTLY_ONCE =
            Map.of(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    static final Map<String, Object> TRANSACTIONAL =
            with(EXACTLY_ONCE, StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, true);

    final KeyValueStore<Bytes, byte[]> store;
    private final TaskId id;
    private final Path directory;
    private final Map<String, Object> config;
    private RecordBatchingStateRestoreCallback restorer;
    private Optional<RecordMetadata> input = Optional.empty();

    private record Input(String topic, int partition, long offset) implements RecordMetadata {}

    /** Opens the store as one without a changelog, until {@link #offset} is asked. */
    Task(KeyValueBytesStoreSupplier supplier, Path directory, Map<String, Object> config) {
        this(supplier, directory, config, new TaskId(0, 0));
    }

    Task(KeyValueBytesStoreSupplier supplier, Path directory, Map<String, Object> config, TaskId id) {
        this.id = id;
        this.store = supplier.get();
        this.directory = directory;
        this.config = config;
        init();
    }

    static Map<String, Object> with(Map<String, Object> config, String name, Object value) {
        var more = new HashMap<>(config);
        more.put(name, value);
        return more;
    }

    static Bytes key(String text) {
        return Bytes.wrap(text.getBytes(UTF_8));
    }

    void init() {
        Object context = Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StateStoreContext.class},
                (proxy, method, args) -> switch (method.getName()) {
                    case "appConfigs" -> config;
                    case "stateDir" -> directory.toFile();
                    case "taskId" -> id;
                    case "recordMetadata" -> input;
                    case "register" -> {
                        restorer = (RecordBatchingStateRestoreCallback) args[1];
                        yield null;
                    }
                    default -> throw new UnsupportedOperationException(method.getName());
                });
        store.init((StateStoreContext) context, store);
    }

    Long offset() {
        return store.committedOffset(CHANGELOG);
    }

    void commit(long offset) {
        store.commit(Map.of(CHANGELOG, offset));
    }

    void processing(long inputOffset) {
        input = Optional.of(new Input("input", 0, inputOffset));
    }

    void put(String key, String value) {
        store.put(key(key), value.getBytes(UTF_8));
    }

    void restore(List<ConsumerRecord<byte[], byte[]>> records) {
        restorer.restoreBatch(records);
    }

    /** Returns the rows as {@code key=value}. */
    List<String> rows() {
        var rows = new ArrayList<String>();
        try (var all = store.all()) {
            all.forEachRemaining(
                    row -> rows.add(new String(row.key.get(), UTF_8) + "=" + new String(row.value, UTF_8)));
        }
        return rows;
    }

    Path file(String name) {
        return directory.resolve("shardleaf").resolve(store.name()).resolve(name);
    }

    /** Closes the store, and puts its files back as a kill at this moment would have left them. */
    void kill() throws IOException {
        var left = new HashMap<Path, byte[]>();
        for (Path file : files()) {
            left.put(file, Files.readAllBytes(file));
        }
        store.close();
        wipe();
        for (var file : left.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }
    }

    void wipe() throws IOException {
        for (Path file : files()) {
            Files.delete(file);
        }
    }

    List<Path> files() throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }

    @Override
    public void close() {
        store.close();
    }
}
