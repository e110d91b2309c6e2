package dev.shardleaf.internal.read;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.Tournament;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges the scans of some partitions of a table, in the order of its index. The rows come as they are stored: expired ones
 * are among them, and a row of more than a page is only its key, as a removal. One thread at a time, outside the read gate.
 */
public final class MergedScan {
    /** A new buffer would be half of a short scan's garbage. */
    private static final ScratchPool<RowBuffer> BUFFERS = new ScratchPool<>(RowBuffer::new);

    private static final int KEPT_BYTES = 16 << 10;

    private final PartitionScan[] scans;
    private final KeyOrder order;
    private final boolean descending;

    /** Null where the partitions are put end to end. A hash table promises no order, so its are, unless old versions are to be merged in. */
    private final @Nullable Tournament merge;

    /** What those that are put end to end share. */
    private final @Nullable ReadAhead shared;

    private boolean started;
    private int current;

    /**
     * Scans the generations that the overlay names or, without one, whichever rows the partitions have at each read.
     *
     * @param expectedRows how many the caller is likely to take, or 0 if that is not known
     */
    public MergedScan(
            List<LocalPartition> partitions,
            KeyOrder order,
            KeyRange range,
            @Nullable Overlay overlay,
            int expectedRows) {
        this.order = order;
        descending = range.isDescending();
        scans = new PartitionScan[partitions.size()];
        merge = scans.length > 1 && (!order.isHashed() || overlay != null)
                ? new Tournament(scans.length, this::compare)
                : null;
        shared = merge == null ? new ReadAhead(range, expectedRows, 1, BUFFERS.borrow()) : null;
        for (int i = 0; i < scans.length; i++) {
            LocalPartition partition = partitions.get(i);
            scans[i] = new PartitionScan(
                    partition,
                    overlay == null ? null : overlay.rowsOf(partition),
                    range,
                    shared != null ? shared : new ReadAhead(range, expectedRows, scans.length, new RowBuffer()));
        }
    }

    /**
     * Appends rows until {@code out} holds so many rows or bytes. Returns true if there may be more; every partition has then been
     * read up to the last key in {@code out}.
     */
    public boolean copyTo(RowBuffer out, int maxRows, int maxBytes) {
        while (out.size() < maxRows && out.bytes() < maxBytes) {
            PartitionScan scan = next();
            if (scan == null) {
                return false;
            }
            out.add(scan.buffer(), scan.row());
        }
        return true;
    }

    /** Ends the scan, whose rows must never be read again. */
    void release() {
        if (shared != null) {
            shared.buffer.clearAndShrink(KEPT_BYTES);
            BUFFERS.giveBack(shared.buffer);
        }
    }

    /** Moves to the next key, and returns the partition's scan that is on it, or null at the end. */
    @Nullable
    PartitionScan next() {
        if (merge != null) {
            return nextLeast(merge);
        }
        while (current < scans.length && !scans[current].advance()) {
            current++;
        }
        return current < scans.length ? scans[current] : null;
    }

    private @Nullable PartitionScan nextLeast(Tournament tournament) {
        if (!started) {
            started = true;
            for (int scan = 0; scan < scans.length; scan++) {
                advance(tournament, scan);
            }
            current = tournament.start();
        } else if (current != Tournament.NONE) {
            advance(tournament, current);
            current = tournament.replay(current);
        }
        return current == Tournament.NONE ? null : scans[current];
    }

    private void advance(Tournament tournament, int number) {
        PartitionScan scan = scans[number];
        if (scan.advance()) {
            long word = order.firstWord(scan.buffer(), scan.row());
            tournament.enter(number, descending ? ~word : word);
        } else {
            tournament.retire(number);
        }
    }

    private int compare(int a, int b) {
        int ascending = scans[a].buffer().compareKeys(scans[a].row(), scans[b].buffer(), scans[b].row());
        return descending ? -ascending : ascending;
    }
}
