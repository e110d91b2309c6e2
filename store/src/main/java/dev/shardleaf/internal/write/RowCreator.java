package dev.shardleaf.internal.write;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowWriter;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Creates the rows of a write, so that those of one group lie together. It holds their links until the index claims them, and rolls back
 * the rest. Reusable, for one thread at a time.
 */
final class RowCreator {
    private static final int NO_ROOM = -1;

    private final RowWriter writer = new RowWriter();
    private final RowSelection selection = new RowSelection();
    private int[] wanted = {};
    private int wantedRows;
    private long[] links = {};

    /** For each row of the batch, the link that was created for it and has not been claimed. */
    private long[] created = {};

    private int unclaimed;

    // A range in which every row is known to be created and unclaimed.
    private int wholeFrom;
    private int wholeTo;

    private long[] byGroup = {};

    // The group, which is empty while rows are written singly.
    private int groupFrom;
    private int groupTo;
    private int groupRows;

    void ensureCapacity(int batchRows) {
        if (created.length < batchRows) {
            int capacity = Math.max(batchRows, 2 * created.length);
            links = new long[capacity];
            wanted = new int[capacity];
            created = new long[capacity];
        }
    }

    /** Has the rows of a range placed as one group. A single row needs none, and takes the page that its thread has open. */
    void beginGroup(RowHeap heap, boolean related, int from, int to) {
        if (to - from > 1) {
            open(heap, related, from, to);
        }
    }

    /** Gives back the group's page, and the rest of its extent. */
    void endGroup() {
        groupTo = 0;
        writer.end();
    }

    /** Creates the rows of a part of the group whose keys look absent. If they do not all fit, the index will ask for them one by one. */
    void createAbsent(RowList rows, int from, int to, @Nullable IndexProbes found) {
        if (groupTo == 0 || unclaimed == groupTo - from) {
            return;
        }
        for (int row = from; row < to; row++) {
            if (created[row] == Link.NONE && !rows.isRemoval(row) && (found == null || found.looksAbsent(row))) {
                wanted[wantedRows++] = row;
            }
        }
        createWanted(rows, to);
    }

    /** Creates all the rows of a range or none: as one group of unrelated rows, or a group at a time. Those need not be neighbours. */
    void createAll(RowHeap heap, RowList rows, int from, int to, @Nullable IntUnaryOperator groupOfRow) {
        try {
            if (groupOfRow == null) {
                open(heap, false, from, to);
                insert(rows, from, to, 0);
            } else if (!createInGroups(heap, rows, from, to, groupOfRow)) {
                endGroup();
                rollBack(heap, from, to);
            }
        } finally {
            endGroup();
        }
    }

    /** Returns the link that was created for a row, if any, which is the caller's from now on. */
    long claim(int row) {
        long link = created[row];
        if (link != Link.NONE) {
            created[row] = Link.NONE;
            unclaimed--;
            wholeTo = 0;
        }
        return link;
    }

    /** Like {@link #claim}, for all of a range, into the start of {@code target}. It claims none unless each row has been created. */
    boolean claimAll(int from, int to, long[] target) {
        if (!areCreated(from, to)) {
            return false;
        }
        System.arraycopy(created, from, target, 0, to - from);
        Arrays.fill(created, from, to, Link.NONE);
        unclaimed -= to - from;
        wholeFrom = Math.max(wholeFrom, to);
        return true;
    }

    /** Takes a row that has no entry, if there is one, as if it had been created ahead. */
    void hold(int row, long link) {
        created[row] = link;
        unclaimed += link == Link.NONE ? 0 : 1;
    }

    /** Creates the row for a key that has the link {@code current}, and whose entry is reserved. */
    long createNow(RowHeap heap, int row, long current, RowList source, int sourceRow) {
        if (current != Link.NONE || groupTo == 0 || sourceRow >= links.length) {
            return heap.insertDataRow(source, sourceRow, current);
        }
        writer.insertDataRows(source, sourceRow, sourceRow + 1, links, laterRows(1, row + 1));
        return links[sourceRow];
    }

    /** Frees the rows of a range that no one has claimed. Without a heap it only forgets them. */
    void rollBack(@Nullable RowHeap heap, int from, int to) {
        for (int row = from; row < to && unclaimed > 0; row++) {
            long link = claim(row);
            if (link != Link.NONE && heap != null) {
                heap.remove(link);
            }
        }
    }

    long heapBytes() {
        return writer.heapBytes()
                + selection.heapBytes()
                + (long) Integer.BYTES * wanted.length
                + (long) Long.BYTES * (links.length + created.length + byGroup.length);
    }

    int peakReservedPages() {
        return writer.peakReservedPages();
    }

    private void open(RowHeap heap, boolean related, int from, int to) {
        writer.begin(heap, related && to - from > 1);
        groupFrom = from;
        groupTo = to;
        groupRows = 0;
    }

    private boolean createInGroups(RowHeap heap, RowList rows, int from, int to, IntUnaryOperator groupOfRow) {
        if (byGroup.length < to - from) {
            byGroup = new long[Math.max(to - from, 2 * byGroup.length)];
        }
        for (int row = from; row < to; row++) {
            byGroup[row - from] = (long) groupOfRow.applyAsInt(row) << Integer.SIZE | row;
        }
        Arrays.sort(byGroup, 0, to - from);
        boolean fits = true;
        for (int i = 0; fits && i < to - from; i++) {
            wanted[wantedRows++] = (int) byGroup[i];
            if (i + 1 == to - from || byGroup[i + 1] >>> Integer.SIZE != byGroup[i] >>> Integer.SIZE) {
                open(heap, true, from, to);
                fits = createWanted(rows, to);
                endGroup();
            }
        }
        return fits;
    }

    /** Creates all the wanted rows, which ascend, or none. The group has been looked at up to row {@code seenTo}. */
    private boolean createWanted(RowList rows, int seenTo) {
        int count = wantedRows;
        wantedRows = 0;
        long laterRows = laterRows(count, seenTo);
        if (count == 0 || wanted[count - 1] - wanted[0] == count - 1) {
            return count == 0 || insert(rows, wanted[0], wanted[0] + count, laterRows);
        }
        selection.select(rows, wanted, count);
        boolean fits = tryInsert(selection, 0, count, links, laterRows) != NO_ROOM;
        selection.clear();
        for (int i = 0; fits && i < count; i++) {
            hold(wanted[i], links[i]);
        }
        return fits;
    }

    private boolean insert(RowList rows, int from, int to, long laterRows) {
        int stored = tryInsert(rows, from, to, created, laterRows);
        if (stored == to - from) {
            wholeFrom = from;
            wholeTo = to;
        }
        unclaimed += Math.max(0, stored);
        return stored != NO_ROOM;
    }

    /** Returns how many rows were stored, or {@link #NO_ROOM}. */
    private int tryInsert(RowList rows, int from, int to, long[] target, long laterRows) {
        try {
            return writer.insertDataRows(rows, from, to, target, laterRows);
        } catch (OutOfPagesException e) {
            return NO_ROOM; // One by one they may still fit, as the rows that they replace make room.
        }
    }

    private boolean areCreated(int from, int to) {
        int row = from >= wholeFrom && from < wholeTo ? wholeTo : from;
        while (row < to && created[row] != Link.NONE) {
            row++;
        }
        return row >= to;
    }

    /** Guesses that the rest of the group needs as many rows for each key as its start did. */
    private long laterRows(int newRows, int seenTo) {
        groupRows += newRows;
        return seenTo == groupTo ? 0 : (long) groupRows * (groupTo - seenTo) / (seenTo - groupFrom);
    }
}
