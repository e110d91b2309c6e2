package dev.shardleaf.internal.durable;

import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.durability.internal.StoredPartition;
import dev.shardleaf.durability.internal.StoredRun;
import dev.shardleaf.durability.internal.StoredTable;
import dev.shardleaf.durability.internal.Survey;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.definition.MissingPartitioner;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.definition.TableProperties;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.RawTable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Fills an empty catalog from a directory, normally by a {@link Replay}. That can take more pages than the store ever
 * used. A log that is too long for the heap splits the full leaves that the runs have built, and partitions that were
 * large at different times may all be large at once. The fallback is a {@link FrugalReplay}, which is slower but stores
 * only the final rows.
 */
final class Recovery {
    private static final long MAX_STAGE_BYTES = 128 << 20;

    /** A thread may hold the largest row twice, beside the stage. */
    private static final long HEAP_BYTES_PER_THREAD = 64 << 20;

    private final Survey survey;
    private final Map<Integer, RawTable> tables = new HashMap<>();
    private final List<StoredPartition> partitions;
    private final int threads = (int) Math.max(
            1,
            Math.min(
                    Runtime.getRuntime().availableProcessors(),
                    Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_THREAD));

    /** Creates the tables. */
    Recovery(Survey survey, Catalog catalog, StoreLog store, Path directory) {
        this.survey = survey;
        store.pool = catalog.pool();
        this.partitions = survey.contents().partitions();
        for (StoredTable table : survey.contents().tables()) {
            PartitionState state = Conversions.live(table.initialState());
            TableDefinition definition = define(table, directory);
            tables.put(table.id(), catalog.add(definition, state, store.register(table.id(), definition, state)));
        }
    }

    void fast() {
        // A log that is staged whole is merged into the runs, so that each index is built once. That is worth more of
        // the heap.
        Runtime runtime = Runtime.getRuntime();
        long usedBytes = runtime.totalMemory() - runtime.freeMemory() + threads * HEAP_BYTES_PER_THREAD / 2;
        long ampleBytes = Math.min(RowBuffer.MAX_BATCH_BYTES, runtime.maxMemory() / 2 - usedBytes);
        long heapBytes = Replay.canStage(partitions, ampleBytes) ? Math.max(ampleBytes, stageBytes()) : stageBytes();
        new Replay(survey, partitions, this::live, threads, heapBytes).run();
        restoreStates();
    }

    void frugal() {
        for (boolean hashed : new boolean[] {false, true}) {
            List<StoredPartition> kind = partitions.stream()
                    .filter(stored -> live(stored).table().order().isHashed() == hashed)
                    .toList();
            if (!kind.isEmpty()) {
                new FrugalReplay(survey, kind, this::live, stageBytes()).run();
            }
        }
        restoreStates();
    }

    static long baseBytes(StoredPartition partition) {
        return partition.baseRuns().stream().mapToLong(StoredRun::bytes).sum();
    }

    private void restoreStates() {
        for (StoredPartition stored : partitions) {
            LocalPartition partition = live(stored);
            partition.usedIds().restore(stored.nextId());
            partition.restore(Conversions.live(stored.state()), standOf(stored), stored.sealedFor());
            PartitionData data = partition.holding().data();
            data.heap.setFillFactor(partition.table().definition().options().fillFactor());
            data.index.reserve(0);
            data.owner.returnSpares();
        }
    }

    private static Stand standOf(StoredPartition stored) {
        try {
            return new Stand(Lineage.of(stored.lineage()), stored.position());
        } catch (IllegalArgumentException e) {
            throw new StorageException("The store cannot be read: " + e.getMessage() + ". Salvage it.", e);
        }
    }

    private static long stageBytes() {
        return Math.min(MAX_STAGE_BYTES, Runtime.getRuntime().maxMemory() / 8);
    }

    private LocalPartition live(StoredPartition stored) {
        return Objects.requireNonNull(tables.get(stored.table())).partition(stored.number());
    }

    /** Returns a table's definition. An unknown property is refused, because it may change what the rows mean. */
    private static TableDefinition define(StoredTable table, Path directory) {
        try {
            TableDefinition definition = table.properties().isEmpty()
                    ? new TableDefinition(
                            table.name(),
                            TableOptions.defaults(),
                            TableDefinition.UNKNOWN_CODEC,
                            TableDefinition.UNKNOWN_CODEC)
                    : TableProperties.define(table.name(), table.properties(), MissingPartitioner::new);
            for (String property : table.properties().keySet()) {
                if (!TableProperties.of(definition).containsKey(property)) {
                    throw new IllegalArgumentException("it has the option '" + property + "'");
                }
            }
            if (table.partitions().stream()
                    .anyMatch(stored -> stored.number() >= definition.options().partitions())) {
                throw new IllegalArgumentException("it has more partitions than its options say");
            }
            return definition;
        } catch (IllegalArgumentException e) {
            String message = "This Shardleaf cannot read table '%s' in %s: %s. Open it with a newer one.";
            throw new StorageException(message.formatted(table.name(), directory, e.getMessage()), e);
        }
    }
}
