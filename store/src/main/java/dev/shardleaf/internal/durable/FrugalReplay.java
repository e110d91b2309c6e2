package dev.shardleaf.internal.durable;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.durability.internal.RunReader;
import dev.shardleaf.durability.internal.StoredPartition;
import dev.shardleaf.durability.internal.Survey;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Loads empty partitions, whose indexes are of one kind, with each key's last row and no other, in order, which takes
 * the fewest pages. It reads everything once for each range of keys that fits the heap. One thread at a time.
 */
final class FrugalReplay {
    private final Survey survey;
    private final List<StoredPartition> stored;
    private final Map<StoredPartition, Integer> slots = new HashMap<>();
    private final List<LocalPartition> partitions;
    private final boolean hashed;
    private final SortBuffer stage;
    private final Restore restore = new Restore();

    // The keys of the current pass: above one bound, and up to the other.
    private SortBuffer.@Nullable Bound lower;
    private SortBuffer.@Nullable Bound upper;

    FrugalReplay(
            Survey survey,
            List<StoredPartition> stored,
            Function<StoredPartition, LocalPartition> live,
            long heapBytes) {
        this.survey = survey;
        this.stored = stored;
        this.partitions = stored.stream().map(live).toList();
        this.hashed = partitions.get(0).table().order().isHashed();
        this.stage = new SortBuffer(
                partitions.stream().map(partition -> partition.table().order()).toList(), heapBytes);
        stored.forEach(partition -> slots.put(partition, slots.size()));
    }

    void run() {
        long[] sizes = new long[stored.size()];
        if (hashed) { // It must be sized first.
            readLastRows((slot, rows, from, to) -> sizes[slot] += IntStream.range(from, to)
                    .filter(row -> !rows.isRemoval(row))
                    .count());
        }
        readLastRows((slot, rows, from, to) -> {
            if (partitions.get(slot).size() == 0) {
                Restore.expect(partitions.get(slot), sizes[slot]);
            }
            restore.applyDensely(partitions.get(slot), rows, from, to);
            if (partitions.get(slot).size() == sizes[slot]) {
                Restore.pack(partitions.get(slot));
            }
        });
    }

    private void readLastRows(SortBuffer.Sink sink) {
        RunReader runs = survey.runReader();
        do {
            lower = upper;
            upper = null;
            for (int slot = lower == null ? 0 : lower.slot();
                    slot < stored.size() && (upper == null || slot <= upper.slot());
                    slot++) {
                StoredPartition partition = stored.get(slot);
                partition.baseRuns().forEach(run -> runs.read(partition, run, this::stageWithinBounds));
            }
            survey.readLog(stored, this::stageWithinBounds);
            stage.drainTo(sink);
        } while (upper != null);
    }

    private void stageWithinBounds(StoredPartition partition, RowList rows) {
        int slot = slotOf(partition);
        for (int row = 0; row < rows.size(); row++) {
            if ((lower == null || lower.isBelow(slot, rows, row))
                    && (upper == null || !upper.isBelow(slot, rows, row))) {
                stage.add(slot, rows, row);
                SortBuffer.Bound cut = stage.isFull() ? stage.halve() : null;
                upper = cut != null ? cut : upper;
            }
        }
    }

    private int slotOf(StoredPartition partition) {
        return Objects.requireNonNull(slots.get(partition));
    }
}
