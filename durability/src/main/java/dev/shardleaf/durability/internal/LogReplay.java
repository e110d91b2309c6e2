package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.Arrays;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Picks out of a log the rows of some partitions that still count: those since each one's last reset. */
final class LogReplay implements EntryReader.Handler {
    private static final class Progress {
        final StoredPartition partition;
        int resets;
        boolean hasRows;

        Progress(StoredPartition partition) {
            this.partition = partition;
        }

        boolean counts() {
            return resets == partition.resets;
        }
    }

    private static final Progress[] NONE = {};

    private final Int2ObjectHashMap<@Nullable Progress[]> tables = new Int2ObjectHashMap<>();
    private final RunReader runs;
    private final Survey.RowSink sink;
    private final RowBuffer rows = new RowBuffer();

    LogReplay(List<StoredPartition> partitions, RunReader runs, Survey.RowSink sink) {
        this.runs = runs;
        this.sink = sink;
        for (StoredPartition partition : partitions) {
            @Nullable Progress[] table = tables.getOrDefault(partition.table, NONE);
            if (partition.number >= table.length) {
                table = Arrays.copyOf(table, 2 * partition.number + 1);
                tables.put(partition.table, table);
            }
            table[partition.number] = new Progress(partition);
        }
    }

    @Override
    public void rows(int table, int partition, long position, byte[] bytes, int offset, int length) {
        Progress progress = find(table, partition);
        if (progress != null && progress.counts()) {
            progress.hasRows = true;
            rows.clear();
            BlockFormat.addUntrusted(bytes, offset, length, rows);
            sink.accept(progress.partition, rows);
        }
    }

    @Override
    public void run(int table, int partition, StoredRun run) {
        Progress progress = find(table, partition);
        if (progress != null && progress.hasRows) { // Any before the first rows is a base run.
            runs.read(progress.partition, run, sink);
        }
    }

    @Override
    public void reset(int table, int partition) {
        Progress progress = find(table, partition);
        if (progress != null) {
            progress.resets++;
        }
    }

    private @Nullable Progress find(int table, int partition) {
        @Nullable Progress[] partitions = tables.getOrDefault(table, NONE);
        return partition < partitions.length ? partitions[partition] : null;
    }
}
