package dev.shardleaf.rebalance.internal.supply;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.transfer.ChangeSink;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.transport.Reasons;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.SupplyFrame;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A session's frames that have not been sent, in stream order. Writers add their changes to an open frame. The
 * supplier's thread claims that frame, which fixes its place in the stream, and tops it up with scanned rows while
 * writers go on in the next.
 *
 * <p>A writer never waits for the demander and never sees an exception from here. When the backlog is at its bound, or
 * memory runs out, the outbox breaks instead: it drops every later change, and the session ends.
 */
final class Outbox implements ChangeSink {
    private final List<TransferTable> tables;
    private final ChunkPool pool;
    private final Scheduler scheduler;
    private final long maxBacklogBytes;

    // Guarded by this.
    private final ArrayDeque<SupplyFrame> queue = new ArrayDeque<>();

    /** For each table, the revision that the demander has been told of, or an earlier one. */
    private final Object[] revisions;

    private long queuedChunks;
    private Draft open = new Draft();
    private Draft claimed = new Draft();
    private volatile @Nullable String breakage;

    Outbox(List<TransferTable> tables, ChunkPool pool, Scheduler scheduler, long maxBacklogBytes) {
        this.tables = tables;
        this.revisions = tables.stream().map(TransferTable::revision).toArray();
        this.pool = pool;
        this.scheduler = scheduler;
        this.maxBacklogBytes = maxBacklogBytes;
    }

    @Override
    public synchronized void changed(int table, int partition, long position, RowList rows, int row) {
        try {
            if (makeRoom(rows.rowBytes(row))) {
                open.addRows(rows, row, row + 1);
                open.sections().change(table, partition, position);
            }
        } catch (OutOfMemoryError e) {
            breakForLackOfMemory();
        }
    }

    @Override
    public void cleared(int table, int partition, long position) {
        addSection(SectionKind.CLEAR, table, partition, position);
    }

    @Override
    public void reached(int table, int partition, long position) {
        addSection(SectionKind.CHANGES, table, partition, position);
    }

    @Override
    public void branched(int table, int partition, Lineage lineage) {
        addSection(SectionKind.LINEAGE, table, partition, lineage.words());
    }

    @Override
    public void failed(int partition, String reason) {
        addSection(SectionKind.FAILED, 0, partition, FieldWriter.valuesOf(reason));
    }

    @Override
    public void idsUsed(int table, int partition, long position, long bound) {
        addSection(SectionKind.CHANGES, table, partition, position, bound);
    }

    @Override
    public void commitBegins(int table, int partition, long commitId) {
        addSection(SectionKind.COMMIT_BEGIN, table, partition, commitId);
    }

    @Override
    public void commitEnds(int table, int partition) {
        addSection(SectionKind.COMMIT_END, table, partition);
    }

    @Override
    public void redefined() {
        tellOfRedefinitions();
    }

    @Override
    public void sealed(int table, int partition, long position, long rows, long digest) {
        addSection(SectionKind.SEALED, table, partition, position, rows, digest);
    }

    @Override
    public void lost(Throwable cause) {
        breakOff(Reasons.of(cause));
    }

    /** Sends the properties of the tables that have changed, ahead of any row that depends on them. */
    @SuppressWarnings("ReferenceEquality") // It is asked at every poll.
    synchronized void tellOfRedefinitions() {
        for (int table = 0; table < revisions.length; table++) {
            Object revision = tables.get(table).revision();
            if (revision != revisions[table]) {
                revisions[table] = revision;
                addProperties(table, tables.get(table).properties());
            }
        }
    }

    private void addProperties(int table, Map<String, String> properties) {
        RowBuffer rows = new RowBuffer();
        properties.forEach((name, value) -> rows.put(name.getBytes(UTF_8), value.getBytes(UTF_8)));
        try {
            if (makeRoom(rows.bytes())) {
                open.addRows(rows, 0, rows.size());
                open.sections().section(SectionKind.PROPERTIES, table, 0, rows.size());
            }
        } catch (OutOfMemoryError e) {
            breakForLackOfMemory();
        }
    }

    /** Adds a section that has no rows. */
    synchronized void addSection(SectionKind kind, int table, int partition, long... values) {
        try {
            if (makeRoom(values.length * Long.BYTES)) {
                open.sections().section(kind, table, partition, 0).values(values);
            }
        } catch (OutOfMemoryError e) {
            breakForLackOfMemory();
        }
    }

    private boolean makeRoom(int bytes) {
        if (breakage != null) {
            return false;
        }
        if (open.isStarted() && open.room() < bytes + Sections.MAX_BYTES) {
            enqueue(open.close());
        }
        if (!open.isStarted()) {
            if (queuedChunks * FrameHeader.FRAME_BYTES >= maxBacklogBytes) {
                breakOff("the demander fell more than " + maxBacklogBytes + " bytes behind the supplier's writers;"
                        + " raise maxBacklogBytes or the throttle, or write more slowly");
                return false;
            }
            open.start(new SupplyFrame(pool));
            scheduler.wake();
        }
        return true;
    }

    private void enqueue(SupplyFrame frame) {
        queue.addLast(frame);
        queuedChunks += frame.chunkCount();
    }

    /**
     * Gives the caller the next frame of the stream to fill, with the changes so far if they leave it {@code minRoom}.
     * The caller closes it before it takes any frame.
     */
    synchronized Draft claim(int minRoom) {
        if (open.isStarted() && open.room() < minRoom) {
            enqueue(open.close());
        }
        if (!open.isStarted()) {
            open.start(new SupplyFrame(pool));
        }
        Draft draft = open;
        open = claimed;
        claimed = draft;
        enqueue(draft.frame());
        return draft;
    }

    synchronized Draft claimed() {
        return claimed;
    }

    /** Closes the frame from {@link #claim}, which was queued as one chunk and may have grown. */
    synchronized void closeClaimed() {
        queuedChunks += claimed.close().chunkCount() - 1;
    }

    /** Queues the changes so far. */
    synchronized void flush() {
        if (open.isStarted() && breakage == null) {
            enqueue(open.close());
        }
    }

    /** The next frame to send. A broken outbox has none, since it may have been left half-written. */
    synchronized @Nullable SupplyFrame peek() {
        return breakage == null ? queue.peekFirst() : null;
    }

    synchronized void remove() {
        queuedChunks -= queue.removeFirst().chunkCount();
    }

    long maxBacklogBytes() {
        return maxBacklogBytes;
    }

    /** Why the stream cannot go on, or null. */
    @Nullable
    String breakage() {
        return breakage;
    }

    private synchronized void breakOff(String reason) {
        if (breakage == null) {
            breakage = reason;
            scheduler.wake();
        }
    }

    private void breakForLackOfMemory() {
        breakOff("the supplier has no memory for its backlog; lower maxBacklogBytes or raise MaxDirectMemorySize");
    }

    synchronized void close() {
        breakOff("the session has ended");
        if (open.isStarted()) {
            open.frame().release();
            open = new Draft();
        }
        while (!queue.isEmpty()) {
            queue.removeFirst().release();
        }
    }
}
