package dev.shardleaf.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShardleafMetricsTest {
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void metersShowWhatTheStatisticsDo(@TempDir Path directory) {
        try (Store store =
                        Store.builder().maxMemory(1 << 20).directory(directory).open();
                var metrics = new ShardleafMetrics(store, "main", Tags.of("zone", "a"))) {
            Table<Long, String> users = store.table("users", Codecs.LONG, Codecs.STRING);
            metrics.bindTo(registry);
            metrics.bindTo(registry);
            users.putAll(Map.of(1L, "Ada", 2L, "Grace"));
            users.getAll(List.of(1L, 2L, 3L));
            store.checkpoint();

            assertThat(gauge("table.rows", "store", "main", "zone", "a", "table", "users"))
                    .isEqualTo(2);
            assertThat(count("table.gets", "result", "hit")).isEqualTo(2);
            assertThat(count("table.gets", "result", "miss")).isEqualTo(1);
            assertThat(gauge("table.partitions", "state", "owning")).isEqualTo(1);
            assertThat(gauge("pages", "kind", "index")).isEqualTo(1);
            assertThat(gauge("memory.used")).isEqualTo(8192);
            assertThat(gauge("memory.max")).isEqualTo(1 << 20);
            assertThat(count("log.written")).isPositive();
            assertThat(registry.get("shardleaf.checkpoints").functionTimer().count())
                    .isEqualTo(1);
            assertThat(registry.get("shardleaf.checkpoints").functionTimer().totalTime(TimeUnit.NANOSECONDS))
                    .isCloseTo((double) store.stats().checkpointTime().toNanos(), within(1.0));
            store.verify();
        }
        assertThat(registry.getMeters()).isEmpty();
    }

    @Test
    void metersComeAndGoWithTablesAndWithTheStore() {
        Store store = Store.builder().open();
        var metrics = new ShardleafMetrics(store, "main");
        metrics.bindTo(registry);
        int storeMeters = registry.getMeters().size();

        store.table("late", Codecs.LONG, Codecs.LONG).get(1L);
        metrics.refresh();
        assertThat(count("table.gets", "table", "late", "result", "miss")).isEqualTo(1);

        FunctionCounter misses =
                registry.get("shardleaf.table.gets").tag("result", "miss").functionCounter();
        store.dropTable("late");
        assertThat(misses.count()).isEqualTo(1);
        metrics.refresh();
        assertThat(registry.getMeters()).hasSize(storeMeters);

        Gauge cap = registry.get("shardleaf.memory.max").gauge();
        store.close();
        assertThat(cap.value()).isPositive();
        metrics.refresh();
        assertThat(registry.getMeters()).isEmpty();
        assertThatIllegalStateException().isThrownBy(() -> metrics.bindTo(registry));
    }

    @Test
    void aTableThatIsCreatedAgainGoesOnCounting() {
        try (Store store = Store.builder().open();
                var metrics = new ShardleafMetrics(store, "main")) {
            lookUp(store, 1000, 1);
            metrics.bindTo(registry);
            store.dropTable("users");
            lookUp(store, 3, 5);
            // The hits have not fallen, so only the misses tell that this is another table.
            assertThat(count("table.gets", "result", "hit")).isEqualTo(6);
            assertThat(count("table.gets", "result", "miss")).isEqualTo(1003);

            store.dropTable("users");
            assertThat(count("table.gets", "result", "miss")).isEqualTo(1003);
            lookUp(store, 7, 9); // More than before, but the meters have seen the table gone.
            metrics.refresh();
            assertThat(count("table.gets", "result", "miss")).isEqualTo(1010);
            assertThat(count("table.gets", "result", "hit")).isEqualTo(15);
            assertThat(gauge("table.rows")).isEqualTo(1);
            assertThat(store.stats().misses()).isEqualTo(1010);
        }
    }

    @Test
    void noReaderSeesACounterFallOrCountTwice() {
        Store store = Store.builder().open();
        lookUp(store, 1, 0);
        try (var metrics = new ShardleafMetrics(store, "main")) {
            metrics.bindTo(registry);
            FunctionCounter misses =
                    registry.get("shardleaf.table.gets").tag("result", "miss").functionCounter();
            var done = new AtomicBoolean();
            Runnable reader = () -> {
                for (double last = 0; !done.get(); ) {
                    double now = misses.count();
                    assertThat(now).isBetween(last, 20_001.0);
                    last = now;
                }
            };
            var readers = Stream.generate(() -> CompletableFuture.runAsync(reader, task -> new Thread(task).start()))
                    .limit(2)
                    .toList();
            try (store) {
                for (int round = 0; round < 200; round++) {
                    store.dropTable("users");
                    lookUp(store, 100, 0);
                }
            } finally {
                done.set(true);
            }
            readers.forEach(CompletableFuture::join);
        }
    }

    @Test
    void theManualNamesEveryMeter() throws IOException {
        String manual = Files.readString(Path.of("../../docs/monitoring.md"));
        try (Store store = Store.builder().open();
                var metrics = new ShardleafMetrics(store, "main")) {
            store.table("users", Codecs.LONG, Codecs.STRING);
            metrics.bindTo(registry);
            assertThat(registry.getMeters())
                    .extracting(meter -> "`" + meter.getId().getName().substring("shardleaf.".length()) + "`")
                    .isNotEmpty()
                    .allMatch(manual::contains);
        }
    }

    private static void lookUp(Store store, int misses, int hits) {
        Table<Long, Long> users = store.table("users", Codecs.LONG, Codecs.LONG);
        users.put(1L, 1L);
        for (int i = 0; i < misses + hits; i++) {
            users.get(i < misses ? 0L : 1L);
        }
    }

    private double gauge(String name, String... tags) {
        return registry.get("shardleaf." + name).tags(tags).gauge().value();
    }

    private double count(String name, String... tags) {
        return registry.get("shardleaf." + name).tags(tags).functionCounter().count();
    }
}
