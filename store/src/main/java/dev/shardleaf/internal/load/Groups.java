package dev.shardleaf.internal.load;

import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.write.WriteScope;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.LongHashSet;

/**
 * Tells which of a queue's buffered rows belong together: those that one thread put between two ends of groups. Until the
 * first such end, rows are taken to be unrelated. Guarded by the queue's lock.
 */
final class Groups {
    /** How long a group that has not ended may keep its rows from being written. */
    private static final long MAX_OPEN_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final class Group {
        final long openedNanos = System.nanoTime();
        long bytes;
        int number;
        boolean waits;
    }

    private final IdentityHashMap<Thread, Group> open = new IdentityHashMap<>();
    private final List<Group> groupOfRow = new ArrayList<>();
    private int[] numbers = {};

    /** Notes that the calling thread has added a row to the filling buffer. */
    void add(int rowBytes) {
        Group group = open.computeIfAbsent(Thread.currentThread(), thread -> new Group());
        group.bytes += rowBytes;
        groupOfRow.add(group);
    }

    long heapBytes() {
        return (long) Integer.BYTES * (numbers.length + groupOfRow.size());
    }

    /** Ends the calling thread's group. */
    void end() {
        open.remove(Thread.currentThread());
    }

    /** Marks the rows of a buffer that is about to be written as unrelated, and forgets their groups. */
    void dismiss(WriteScope writing) {
        open.clear();
        groupOfRow.clear();
        writing.placeUnrelated();
    }

    /**
     * Numbers the groups in a buffer that is about to be written, so that each is stored together. Groups that began lately
     * and have not ended move to the next buffer instead, as many as fit {@code maxWaitingBytes}.
     */
    void cut(WriteScope writing, WriteScope filling, long maxWaitingBytes) {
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
                waitingHashes.add(KeyOrder.hashOf(rows, row));
            } else if (!waitingHashes.isEmpty() && waitingHashes.contains(KeyOrder.hashOf(rows, row))) {
                return true;
            }
        }
        return false;
    }
}
