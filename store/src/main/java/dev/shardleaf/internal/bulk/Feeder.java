package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.freelist.internal.RowWriter;
import dev.shardleaf.internal.encoding.RowEncoder;

/**
 * Gathers one writer's rows into batches, and stores each partition's rows in its {@link PartitionLoad}. One thread at a time.
 */
public final class Feeder {
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCH_ROWS = 16 << 10;

    private final OpenLoad load;
    private final InputBatch batch;
    private final RowEncoder encoder;
    private final RowWriter rowWriter = new RowWriter();
    private boolean closed;

    Feeder(OpenLoad load) {
        this.load = load;
        this.batch = new InputBatch(load.table);
        this.encoder = new RowEncoder(batch.rows);
    }

    /** Returns the encoder for the next row. Call {@link #take} once the row is encoded. */
    public RowEncoder encoder() {
        if (closed) {
            throw new IllegalStateException("The writer is closed. Ask the load for a new one.");
        }
        load.checkOpen();
        return encoder;
    }

    /** Like {@link #encoder}, for a caller that appends puts itself and has checked their sizes and ordinals. */
    public RowBuffer rows() {
        return batch.rows;
    }

    /** Like {@link #take}, for a put that was appended to {@link #rows}, and is to get the table's time to live. */
    public void takeAppended(long ordinal) {
        long deadline = load.table.defaultDeadline();
        if (deadline != RowFormat.NEVER) {
            batch.rows.setLastDeadline(deadline);
        }
        take(ordinal);
    }

    public void take(long ordinal) {
        try {
            batch.number(ordinal);
            if (batch.rows.size() >= BATCH_ROWS || batch.rows.bytes() >= BATCH_BYTES) {
                flush();
            }
        } catch (Throwable e) {
            batch.rows.truncate(batch.rows.size() - 1);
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
        Closures.admitWrite(load.table.pool());
        try {
            batch.group();
        } catch (Throwable e) {
            load.fail(e);
            throw e;
        }
        load.feed(this::store);
        batch.clear(4 * BATCH_BYTES);
    }

    private void store() {
        for (int partition = 0, from = 0; from < batch.grouped.size(); partition++) {
            int to = batch.ends[partition];
            if (to > from) {
                PartitionLoad share = load.share(partition);
                rowWriter.insertGroup(share.heap, false, batch.grouped, from, to, batch.links);
                share.stage(batch, from, to);
            }
            from = to;
        }
    }
}
