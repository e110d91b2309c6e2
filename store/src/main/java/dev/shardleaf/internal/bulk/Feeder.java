package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowSelection;
import dev.shardleaf.freelist.internal.RowWriter;
import dev.shardleaf.internal.raw.RawTable;
import dev.shardleaf.internal.raw.RowEncoder;
import java.util.Arrays;

/** Gathers one writer's rows into batches, and hands each partition's rows to its share. One thread at a time. */
public final class Feeder {
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCH_ROWS = 64 << 10;

    private final OpenLoad load;
    private final RawTable table;
    private final RowBuffer rows = new RowBuffer();
    private final RowEncoder encoder = new RowEncoder(rows);
    private final RowSelection grouped = new RowSelection();
    private final RowBuffer records = new RowBuffer();
    private final RowWriter rowWriter = new RowWriter();

    /** For each partition, where its rows end in {@link #grouped}. */
    private final int[] ends;

    private long[] ordinals = {};
    private long[] links = {};
    private int[] partitions = {};
    private int[] order = {};
    private boolean closed;

    Feeder(OpenLoad load, RawTable table) {
        this.load = load;
        this.table = table;
        this.ends = new int[table.partitionCount()];
    }

    /** Returns where to encode the next row, which must then be taken. */
    public RowEncoder encoder() {
        if (closed) {
            throw new IllegalStateException("The writer is closed. Ask the load for a new one.");
        }
        load.checkOpen();
        if (rows.size() == ordinals.length) {
            grow();
        }
        return encoder;
    }

    public void take(long ordinal) {
        int row = rows.size() - 1;
        try {
            partitions[row] = table.partitionOf(rows, row);
            ordinals[row] = ordinal;
            if (rows.size() >= BATCH_ROWS || rows.bytes() >= BATCH_BYTES) {
                flush();
            }
        } catch (RuntimeException | Error e) {
            rows.truncate(row);
            throw e;
        }
    }

    public void close() {
        if (!closed && load.isOpen()) {
            flush();
            load.feederClosed();
        }
        closed = true;
    }

    private void flush() {
        load.feed(() -> {
            groupByPartition();
            for (int partition = 0, from = 0; partition < ends.length; from = ends[partition++]) {
                if (ends[partition] > from) {
                    store(load.share(partition), from, ends[partition]);
                }
            }
        });
        grouped.clear();
        rows.clearAndShrink(4 * BATCH_BYTES);
    }

    /** A counting sort. */
    private void groupByPartition() {
        Arrays.fill(ends, 0);
        for (int row = 0; row < rows.size(); row++) {
            ends[partitions[row]]++;
        }
        for (int partition = 0, start = 0; partition < ends.length; partition++) {
            int count = ends[partition];
            ends[partition] = start;
            start += count;
        }
        for (int row = 0; row < rows.size(); row++) {
            order[ends[partitions[row]]++] = row;
        }
        grouped.reset(rows);
        for (int i = 0; i < rows.size(); i++) {
            grouped.add(rows, order[i]);
        }
    }

    private void store(Share share, int from, int to) {
        rowWriter.insertGroup(share.heap(), false, grouped, from, to, links);
        KeyOrder keyOrder = table.order();
        for (int i = from; i < to; i++) {
            Records.add(records, keyOrder, grouped, i, links[i], ordinals[order[i]]);
        }
        share.stage(records);
    }

    private void grow() {
        int capacity = Math.max(16, 2 * ordinals.length);
        links = new long[capacity];
        order = new int[capacity];
        partitions = Arrays.copyOf(partitions, capacity);
        ordinals = Arrays.copyOf(ordinals, capacity);
    }
}
