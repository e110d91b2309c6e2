package dev.shardleaf.rebalance.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Partition;
import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.RawTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Writes to one table on both nodes as a host would, and keeps the model: what each source partition held at each of
 * its positions, and what was written to the copy directly.
 */
final class Host {
    private static final int MIRRORED_EVERY = 5;
    private static final String LARGE = "L".repeat(150_000);
    private static final String LARGER_THAN_A_FRAME = "H".repeat(600_000);

    /** A null value is a removal. */
    private record Write(long key, String value) {}

    final Table<Long, String> source;
    final Table<Long, String> copy;
    private final RawTable copyPartitions;
    private final SplittableRandom random;
    private final int keys;
    private final boolean mirrors;
    private final List<TreeMap<Long, String>> model = new ArrayList<>();
    private final List<Map<Long, Map<Long, String>>> history = new ArrayList<>();
    private final ArrayDeque<Write> toMirror = new ArrayDeque<>();
    private final Map<Long, String> writtenToCopy = new HashMap<>();

    /** What readers are shown of those writes. The old rows of a backup that is being copied anew stand still. */
    private final Map<Long, String> shownOfWritten = new HashMap<>();

    private final List<Map<Long, String>> heldAtStart = new ArrayList<>();
    private final List<Long> positionsAtStart = new ArrayList<>();

    /** The partitions that had rows or a history, and so go back to them. */
    private final BitSet keptAtStart = new BitSet();

    private int version;

    Host(Store sourceStore, Store copyStore, String name, TableOptions options, SplittableRandom random) {
        int partitions = options.partitions();
        this.source = sourceStore.table(name, Codecs.LONG, Codecs.STRING, options);
        this.copy = copyStore.table(name, Codecs.LONG, Codecs.STRING, options);
        copyPartitions = Objects.requireNonNull(LocalStore.catalogOf(copyStore).find(name));
        this.random = random;
        keys = 10 + random.nextInt(200);
        mirrors = random.nextBoolean();
        for (int partition = 0; partition < partitions; partition++) {
            model.add(new TreeMap<>());
            history.add(new HashMap<>(Map.of(0L, Map.of())));
        }
        writeBatch(random.nextInt(2 * keys));
        toMirror.clear();
        leaveOldRowsOnCopy();
    }

    private void leaveOldRowsOnCopy() {
        int kind = random.nextInt(4);
        if (kind <= 1) {
            model.forEach(copy::putAll);
        }
        if (kind == 1 || kind == 2) {
            copy.put(random.nextLong(2L * keys), "stale");
        }
    }

    void writeSomething() {
        int choice = random.nextInt(100);
        if (choice < 85) {
            writeBatch(choice < 70 ? 1 : 2 + random.nextInt(20));
        } else if (choice < 93) {
            long from = random.nextLong(keys);
            long to = from + random.nextInt(keys / 2);
            removeRange(from, to);
        } else if (choice < 95) {
            source.clear();
            recordRemovals(Long.MIN_VALUE, Long.MAX_VALUE);
        } else if (choice < 96) {
            writeBurst();
        }
    }

    private void removeRange(long from, long to) {
        if (source.options().index() == IndexKind.TREE) {
            source.removeRange(Range.between(from, to));
            recordRemovals(from, to);
        } else {
            write(LongStream.range(from, to)
                    .mapToObj(key -> new Write(key, null))
                    .toList());
        }
    }

    private void writeBatch(int size) {
        List<Write> writes = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            String value = random.nextInt(4) == 0 ? null : ++version + "v".repeat(random.nextInt(120));
            writes.add(new Write(random.nextLong(keys), value));
        }
        write(writes);
    }

    /** Enough to overflow a small backlog, and now and then a row that travels alone. */
    private void writeBurst() {
        for (int i = random.nextInt(10); i >= 0; i--) {
            write(List.of(new Write(keys / 2, ++version + (random.nextInt(8) == 0 ? LARGER_THAN_A_FRAME : LARGE))));
        }
    }

    private void write(List<Write> writes) {
        Batch<Long, String> batch = source.newBatch();
        for (Write write : writes) {
            if (write.value() == null) {
                batch.remove(write.key());
            } else {
                batch.put(write.key(), write.value());
            }
        }
        try {
            source.write(batch);
        } catch (PartitionStateException sealed) {
            assertThat(sealed.state()).isEqualTo(PartitionState.RENTING);
            return;
        }
        record(writes);
    }

    private void recordRemovals(long from, long to) {
        List<Write> removals = new ArrayList<>();
        for (int partition = 0; partition < model.size(); partition++) {
            if (source.partition(partition).state() == PartitionState.OWNING) {
                model.get(partition).subMap(from, to).keySet().forEach(key -> removals.add(new Write(key, null)));
            }
        }
        record(removals);
    }

    private void record(List<Write> writes) {
        for (Write write : writes) {
            model.get(source.partitionOf(write.key())).compute(write.key(), (key, old) -> write.value());
            if (mirrors && write.key() % MIRRORED_EVERY == 0) {
                toMirror.addLast(write);
            }
        }
        for (int partition = 0; partition < model.size(); partition++) {
            Map<Long, String> rows = model.get(partition);
            history.get(partition).computeIfAbsent(source.partition(partition).position(), unused -> Map.copyOf(rows));
        }
    }

    /** Unseals a source partition, if it is sealed. That moves its position on. */
    void takeBack(int partition) {
        source.partition(partition).own();
        record(List.of());
    }

    /** Sends up to this many of the source's writes to the copy as well, in order and perhaps long after. */
    void mirror(int writes) {
        for (int i = 0; i < writes && !toMirror.isEmpty(); i++) {
            Write write = toMirror.removeFirst();
            PartitionState state = copy.partition(copy.partitionOf(write.key())).state();
            if (state == PartitionState.MOVING
                    || (state == PartitionState.BACKUP && writtenToCopy.containsKey(write.key()))) {
                if (write.value() == null) {
                    copy.remove(write.key());
                } else {
                    copy.put(write.key(), write.value());
                }
                writtenToCopy.put(write.key(), write.value());
            }
        }
    }

    /** Call it before frames are delivered, since they may begin a copy. */
    void noteShownWrites() {
        writtenToCopy.forEach((key, value) -> {
            if (!isCopiedAnew(copy.partitionOf(key))) {
                shownOfWritten.put(key, value);
            }
        });
    }

    private boolean isCopiedAnew(int partition) {
        return copy.partition(partition).state() == PartitionState.BACKUP
                && copyPartitions.partition(partition).state() == PartitionState.MOVING;
    }

    /** Call it before a transfer starts. */
    void noteWhatTheCopyHolds() {
        writtenToCopy.clear();
        shownOfWritten.clear();
        heldAtStart.clear();
        positionsAtStart.clear();
        for (int partition = 0; partition < model.size(); partition++) {
            boolean evicted = copy.partition(partition).state() == PartitionState.EVICTED;
            heldAtStart.add(evicted ? Map.of() : rowsOf(copy.partition(partition)));
            keptAtStart.set(
                    partition,
                    !heldAtStart.get(partition).isEmpty()
                            || !copyPartitions.partition(partition).lineage().isEmpty());
            positionsAtStart.add(copy.partition(partition).position());
        }
    }

    /** A backup can be read before it is brought up to date, and then has what it had, with any writes of an earlier transfer's host. */
    void checkBackup(int partition) {
        if (copy.partition(partition).position() != positionsAtStart.get(partition)
                || !rowsOf(copy.partition(partition)).equals(heldAtStart.get(partition))) {
            checkCompleteCopy(partition);
        }
    }

    /** A complete copy is its source as that was at the copy's position, except for what the host wrote to it. */
    void checkCompleteCopy(int partition) {
        Map<Long, String> past =
                history.get(partition).get(copy.partition(partition).position());
        if (past != null || copy.partition(partition).state() == PartitionState.OWNING) { // Else within a batch.
            assertThat(rowsOf(copy.partition(partition))).isEqualTo(withLocalWrites(past, partition));
        }
    }

    /** A transfer that failed leaves a complete copy, or what was there before. */
    void checkAfterFailure(int partition, boolean hadStarted) {
        Map<Long, String> held = heldAtStart.get(partition);
        if (copy.partition(partition).state() == PartitionState.EVICTED) {
            assertThat(keptAtStart.get(partition)).isFalse();
        } else if ((hadStarted && !keptAtStart.get(partition))
                || !rowsOf(copy.partition(partition)).equals(withLocalWrites(held, partition))) {
            checkCompleteCopy(partition);
        }
    }

    void checkHandedOff(int partition) {
        assertThat(rowsOf(source.partition(partition))).isEqualTo(model.get(partition));
        assertThat(rowsOf(copy.partition(partition))).isEqualTo(model.get(partition));
        assertThat(copy.partition(partition).position())
                .isEqualTo(source.partition(partition).position() + Stand.TERM_GAP);
    }

    private Map<Long, String> withLocalWrites(Map<Long, String> rows, int partition) {
        Map<Long, String> expected = new TreeMap<>(rows);
        (isCopiedAnew(partition) ? shownOfWritten : writtenToCopy).forEach((key, value) -> {
            if (copy.partitionOf(key) == partition) {
                expected.compute(key, (unused, old) -> value);
            }
        });
        return expected;
    }

    private static Map<Long, String> rowsOf(Partition<Long, String> partition) {
        Map<Long, String> rows = new TreeMap<>();
        try (Cursor<Long, String> cursor = partition.scan()) {
            while (cursor.next()) {
                rows.put(cursor.key(), cursor.value());
            }
        }
        return rows;
    }
}
