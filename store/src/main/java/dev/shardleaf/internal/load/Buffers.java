package dev.shardleaf.internal.load;

import dev.shardleaf.core.internal.row.KeyHasher;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.WriteScope;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.LongHashSet;

/**
 * A queue's two buffers: callers fill one while the queue's thread writes the other. Guarded by the queue's lock.
 *
 * <p>The rows that one thread puts between two ends of groups belong together. Until the first such end, rows are taken to be
 * unrelated.
 */
final class Buffers {
    /** About what a scope spends on a row's offset, sorting and links. */
    static final int ROW_OVERHEAD_BYTES = 64;

    /** How long a group that has not ended may keep its rows from being written. */
    private static final long MAX_OPEN_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final class Group {
        final long openedNanos = System.nanoTime();
        long bytes;
        int number;
        boolean waits;
    }

    WriteScope writing = WriteScope.unacknowledged();

    private WriteScope filling = WriteScope.unacknowledged();
    private final IdentityHashMap<Thread, Group> open = new IdentityHashMap<>();
    private final List<Group> groupOfRow = new ArrayList<>();
    private final KeyHasher secret = Secrets.fresh();
    private int[] numbers = {};

    /** Adds a list's only row to the filling buffer, and to the calling thread's group. */
    void add(RowList row) {
        filling.rows().add(row, 0);
        try {
            Group group = open.computeIfAbsent(Thread.currentThread(), thread -> new Group());
            group.bytes += row.rowBytes(0) + ROW_OVERHEAD_BYTES;
            groupOfRow.add(group);
        } catch (OutOfMemoryError e) {
            filling.rows().truncate(filling.rows().size() - 1);
            throw e;
        }
    }

    /** Ends the calling thread's group. */
    void endGroup() {
        open.remove(Thread.currentThread());
    }

    long filledBytes() {
        return filling.rows().bytes() + (long) filling.rows().size() * ROW_OVERHEAD_BYTES;
    }

    /** Makes the filling buffer the one to write. Groups that have not ended may stay behind, up to so many bytes. */
    void swap(boolean grouped, long maxWaitingBytes) {
        WriteScope full = filling;
        filling = writing;
        writing = full;
        if (grouped) {
            cutGroups(maxWaitingBytes);
        } else {
            open.clear();
            groupOfRow.clear();
            writing.placeUnrelated();
        }
    }

    /** Appends the keys of the rows that have not been applied. */
    void addUnwritten(RowBuffer keys) {
        for (WriteScope batch : List.of(writing, filling)) {
            for (int row = 0; row < batch.rows().size(); row++) {
                if (!batch.isApplied(row)) {
                    keys.addRemoval(batch.rows(), row);
                }
            }
        }
    }

    long heapBytes() {
        return filling.heapBytes() + writing.heapBytes() + groupBytes();
    }

    long peakBytes(RawTable table) {
        return filling.peakBytes(table) + writing.peakBytes(table) + groupBytes();
    }

    private long groupBytes() {
        return (long) Integer.BYTES * (numbers.length + groupOfRow.size());
    }

    /**
     * Numbers the groups in the buffer that is about to be written, so that each is stored together. Groups that began lately
     * and have not ended move to the next buffer instead, as many as fit {@code maxWaitingBytes}.
     */
    private void cutGroups(long maxWaitingBytes) {
        RowBuffer rows = writing.rows();
        chooseWaiting(maxWaitingBytes);
        if (overtakesWaiting(rows)) {
            open.values().forEach(group -> group.waits = false);
            open.clear();
        }
        if (numbers.length < rows.size()) {
            numbers = new int[Math.max(rows.size(), 2 * numbers.length)];
        }
        int written = 0;
        for (int row = 0; row < rows.size(); row++) {
            Group group = groupOfRow.get(row);
            if (group.waits) {
                filling.rows().add(rows, row);
            } else {
                group.number = group.number == 0 ? written + 1 : group.number;
                numbers[written++] = group.number;
            }
        }
        rows.removeIf(row -> groupOfRow.get(row).waits);
        groupOfRow.removeIf(group -> !group.waits);
        open.values().forEach(group -> group.waits = false);
        writing.placeInGroups(numbers);
    }

    private void chooseWaiting(long maxWaitingBytes) {
        long now = System.nanoTime();
        long bytesLeft = maxWaitingBytes;
        for (Group group : open.values()) {
            group.waits = group.bytes <= bytesLeft && now - group.openedNanos < MAX_OPEN_NANOS;
            bytesLeft -= group.waits ? group.bytes : 0;
        }
        open.values().removeIf(group -> !group.waits);
    }

    /** Returns whether a row that is to be written has the same key hash as an earlier one that is to wait. */
    private boolean overtakesWaiting(RowBuffer rows) {
        LongHashSet waitingHashes = new LongHashSet();
        for (int row = 0; row < rows.size(); row++) {
            if (groupOfRow.get(row).waits) {
                waitingHashes.add(secret.ofKey(rows, row));
            } else if (!waitingHashes.isEmpty() && waitingHashes.contains(secret.ofKey(rows, row))) {
                return true;
            }
        }
        return false;
    }
}
