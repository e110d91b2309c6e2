package dev.shardleaf.internal.durable;

import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.TableOptions;
import dev.shardleaf.durability.internal.RunReader;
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
import dev.shardleaf.internal.threads.Crew;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Fills an empty catalog from a directory. Threads first load the partitions' base runs, the largest first, and then
 * each replays the log for a share of the partitions. Where a tree's partition is too large for one, they share its keys.
 *
 * <p>That can take more pages than the store ever held: the log splits the full leaves that the runs build, and
 * partitions that were large at different times may now be so at once. A {@link #frugal} recovery is slower, and holds
 * nothing but the final rows.
 */
final class Recovery {
    private static final long MAX_STAGE_BYTES = 128 << 20;

    /** A thread may hold the largest row twice, beside its stage. */
    private static final long HEAP_BYTES_PER_THREAD = 64 << 20;

    private static final long MIN_PIECE_BYTES = 256 << 10;

    private record Piece(StoredPartition partition, StoredRun run) {}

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
        this.partitions = survey.contents().partitions();
        for (StoredTable table : survey.contents().tables()) {
            PartitionState state = Conversions.live(table.initialState());
            TableDefinition definition = define(table, directory);
            tables.put(table.id(), catalog.add(definition, state, store.register(table.id(), definition, state)));
        }
    }

    void fast() {
        int mostRuns = partitions.stream()
                .mapToInt(stored -> stored.baseRuns().size())
                .max()
                .orElse(0);
        for (int depth = 0; depth < mostRuns; depth++) {
            Crew.forEach(threads, pieces(depth), () -> {
                RunReader reader = survey.runReader();
                Restore restore = new Restore();
                return piece -> load(piece, reader, restore);
            });
        }
        List<List<StoredPartition>> shares = shares(
                partitions.stream().filter(StoredPartition::hasLoggedRows).toList(), threads);
        long heapBytes = stageBytes(Math.min(threads, shares.size()));
        Crew.forEach(
                threads,
                shares,
                () -> share -> new Replay(survey, share, this::live, heapBytes).applyLog(threads / shares.size()));
        restoreStates();
    }

    void frugal() {
        shares(partitions, 1).forEach(share -> new Replay(survey, share, this::live, stageBytes(1)).applyFrugally());
        restoreStates();
    }

    static long baseBytes(StoredPartition partition) {
        return partition.baseRuns().stream().mapToLong(StoredRun::bytes).sum();
    }

    /** Returns each partition's base run at this depth, the largest first, and cut up where one would keep others waiting. */
    private List<Piece> pieces(int depth) {
        List<Piece> runs = partitions.stream()
                .filter(stored -> stored.baseRuns().size() > depth)
                .map(stored -> new Piece(stored, stored.baseRuns().get(depth)))
                .toList();
        long evenBytes = Math.max(
                MIN_PIECE_BYTES,
                runs.stream().mapToLong(piece -> piece.run.bytes()).sum() / threads);
        List<Piece> pieces = new ArrayList<>();
        for (Piece whole : runs) {
            int count = (int) Math.min(threads, (whole.run.bytes() + evenBytes / 2) / evenBytes);
            if (count > 1
                    && whole.run.distinct()
                    && !live(whole.partition).table().order().isHashed()) {
                survey.runReader().split(whole.run, count).forEach(run -> pieces.add(new Piece(whole.partition, run)));
            } else {
                pieces.add(whole);
            }
        }
        pieces.sort(Comparator.comparingLong(piece -> -piece.run.bytes()));
        return pieces;
    }

    private void load(Piece piece, RunReader reader, Restore restore) {
        LocalPartition partition = live(piece.partition);
        if (partition.table().order().isHashed()) {
            Restore.expect(partition, partition.size() + piece.run.rows());
        }
        reader.read(piece.partition, piece.run, (unused, rows) -> restore.apply(partition, rows, 0, rows.size()));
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

    /** Deals the partitions of each kind of index to at most so many shares. */
    private List<List<StoredPartition>> shares(List<StoredPartition> all, int count) {
        List<List<StoredPartition>> shares = new ArrayList<>();
        for (boolean hashed : new boolean[] {false, true}) {
            List<StoredPartition> kind = all.stream()
                    .filter(stored -> live(stored).table().order().isHashed() == hashed)
                    .toList();
            int first = shares.size();
            for (int i = 0; i < kind.size(); i++) {
                if (i < count) {
                    shares.add(new ArrayList<>());
                }
                shares.get(first + i % count).add(kind.get(i));
            }
        }
        return shares;
    }

    private static long stageBytes(int stages) {
        return Math.min(MAX_STAGE_BYTES, Runtime.getRuntime().maxMemory() / 8 / Math.max(1, stages));
    }

    private LocalPartition live(StoredPartition stored) {
        return Objects.requireNonNull(tables.get(stored.table())).partition(stored.number());
    }

    /** A property that this version would not write may change what the rows mean, so it cannot be passed over. */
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
