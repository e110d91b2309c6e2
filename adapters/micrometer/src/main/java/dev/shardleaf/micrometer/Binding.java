package dev.shardleaf.micrometer;

import static io.micrometer.core.instrument.binder.BaseUnits.BYTES;

import dev.shardleaf.PageKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Stats;
import dev.shardleaf.Store;
import dev.shardleaf.StoreStats;
import dev.shardleaf.TableStats;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The meters of one store in one registry. For one thread at a time. */
final class Binding {
    private final MeterRegistry registry;
    private final Store store;
    private final Tags tags;
    private final MeterGroup<StoreStats> storeMeters;
    private final Map<String, MeterGroup<TableStats>> tableMeters = new HashMap<>();

    Binding(MeterRegistry registry, Store store, Tags tags) {
        this.registry = registry;
        this.store = store;
        this.tags = tags;
        this.storeMeters =
                new MeterGroup<>(registry, "shardleaf.", tags, store.stats(), () -> Optional.of(store.stats()));
        addPages(storeMeters);
        addStore(storeMeters);
    }

    void showTables(Set<String> names) {
        for (String name : List.copyOf(tableMeters.keySet())) {
            if (!names.contains(name)) {
                Objects.requireNonNull(tableMeters.remove(name)).remove();
            }
        }
        for (String name : names) {
            if (!tableMeters.containsKey(name)) {
                showTable(name);
            }
        }
    }

    void remove() {
        showTables(Set.of());
        storeMeters.remove();
    }

    private void showTable(String name) {
        Supplier<Optional<TableStats>> source = () -> store.tableStats(name);
        MeterGroup.take(source).ifPresent(first -> {
            var meters = new MeterGroup<>(registry, "shardleaf.table.", tags.and("table", name), first, source);
            tableMeters.put(name, meters);
            addPages(meters);
            addTable(meters);
        });
    }

    private static void addPages(MeterGroup<? extends Stats> meters) {
        meters.gauge("memory.used", BYTES, "The bytes of the pages in use", Stats::usedBytes);
        for (PageKind kind : PageKind.values()) {
            meters.gauge(
                    "pages",
                    null,
                    "The pages in use",
                    stats -> stats.pages().getOrDefault(kind, 0L),
                    "kind",
                    lower(kind));
        }
    }

    private static void addStore(MeterGroup<StoreStats> meters) {
        meters.gauge("memory.reserved", BYTES, "The bytes taken from the system", StoreStats::reservedBytes);
        meters.gauge("memory.max", BYTES, "The memory cap", StoreStats::maxBytes);
        meters.time("expiry.lag", "How long an expired row has waited for its removal", StoreStats::expiryLag);
        meters.gauge("snapshots.open", null, "The open snapshots and transactions", StoreStats::openSnapshots);
        meters.gauge("snapshots.memory", BYTES, "The pages that only snapshots need", StoreStats::oldVersionBytes);
        meters.counter("snapshot.failures", null, "Failed snapshots", StoreStats::snapshotFailures);
        meters.counter("transactions", null, "Attempts to commit", StoreStats::commits, "result", "commit");
        meters.counter("transactions", null, "Attempts to commit", StoreStats::conflicts, "result", "conflict");
        meters.gauge("disk.size", BYTES, "The bytes of the store's files", StoreStats::diskBytes);
        meters.gauge("log.size", BYTES, "The log that opening would replay", StoreStats::logBytes);
        meters.counter("log.written", BYTES, "The bytes written to the log", StoreStats::logBytesWritten);
        meters.timer("syncs", "Syncs of files", StoreStats::syncs, StoreStats::syncTime);
        meters.timer("checkpoints", "Completed checkpoints", StoreStats::checkpoints, StoreStats::checkpointTime);
        meters.counter("checkpoint.failures", null, "Failed checkpoints", StoreStats::checkpointFailures);
        meters.gauge(
                "writes.stopped",
                null,
                "1 if a disk failure has stopped all writes",
                stats -> stats.writesStopped() ? 1 : 0);
    }

    private static void addTable(MeterGroup<TableStats> meters) {
        meters.gauge("rows", null, "The rows stored in readable partitions", TableStats::rows);
        meters.gauge("fill", null, "How full the data pages are, from 0 to 1", TableStats::fill);
        for (PartitionState state : PartitionState.values()) {
            meters.gauge(
                    "partitions",
                    null,
                    "The partitions",
                    stats -> stats.partitions().getOrDefault(state, 0),
                    "state",
                    lower(state));
        }
        meters.counter("gets", null, "The keys looked up", TableStats::hits, "result", "hit");
        meters.counter("gets", null, "The keys looked up", TableStats::misses, "result", "miss");
        meters.counter("expirations", null, "The rows removed at their deadlines", TableStats::expirations);
        meters.counter("evictions", null, "The rows evicted to make room", TableStats::evictions);
        meters.counter("received", null, "The rows that transfers copied here", TableStats::rowsReceived);
        meters.counter("rollbacks", null, "The copied rows that were freed again", TableStats::rowsRolledBack);
    }

    private static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
