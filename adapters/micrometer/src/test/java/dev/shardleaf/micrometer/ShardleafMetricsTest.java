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
import java.util.concurrent.TimeUnit;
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

    private double gauge(String name, String... tags) {
        return registry.get("shardleaf." + name).tags(tags).gauge().value();
    }

    private double count(String name, String... tags) {
        return registry.get("shardleaf." + name).tags(tags).functionCounter().count();
    }
}
