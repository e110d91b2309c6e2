package dev.shardleaf.internal.read;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.versions.Generation;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Merges the scans of some partitions of a table, in the order of its index. The rows come as they are stored: expired ones
 * are among them, and a row of more than a page is only its key, as a removal. One thread at a time, outside the read gate.
 */
public final class MergedScan {
    /** A hash table promises no order, so its partitions are put end to end, unless old versions are to be merged in. */
    private final boolean merges;

    private final List<PartitionScan> unstarted;
    private final PriorityQueue<PartitionScan> waiting;
    private @Nullable PartitionScan current;

    /** Scans the generations that the overlay names or, without one, whichever rows the partitions have at each read. */
    public MergedScan(List<LocalPartition> partitions, KeyOrder order, KeyRange range, @Nullable Overlay overlay) {
        this.merges = !order.isHashed() || overlay != null;
        this.unstarted = new ArrayList<>(partitions.size());
        this.waiting = new PriorityQueue<>(Math.max(1, partitions.size()));
        for (int i = partitions.size() - 1; i >= 0; i--) {
            LocalPartition partition = partitions.get(i);
            Generation generation = overlay == null ? null : overlay.rowsOf(partition);
            unstarted.add(new PartitionScan(partition, generation, range, merges ? partitions.size() : 1));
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

    /** Moves to the next key, and returns the partition's scan that is on it, or null at the end. */
    @Nullable
    PartitionScan next() {
        while (current != null || !unstarted.isEmpty()) {
            PartitionScan scan = current != null ? current : unstarted.remove(unstarted.size() - 1);
            current = scan;
            if (scan.advance()) {
                if (!merges || (unstarted.isEmpty() && (waiting.isEmpty() || scan.compareTo(waiting.peek()) < 0))) {
                    return scan;
                }
                waiting.add(scan);
            }
            current = null;
        }
        current = waiting.poll();
        return current;
    }
}
