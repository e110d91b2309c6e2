package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowWriter;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * The first step of the write path. It creates the rows of one partition's share of a batch so that they lie together, holds
 * their links until the index claims them, and rolls back the rest. Reusable, for one thread at a time.
 */
final class RowCreator {
    private final RowWriter writer = new RowWriter();
    private final RowSelection selection = new RowSelection();
    private int[] wanted = {};
    private int wantedRows;
    private long[] links = {};

    /** For each row of the batch, the link that was created ahead and has not been claimed. */
    private long[] created = {};

    private long[] byGroup = {};

    // The share, which is empty while rows are written singly.
    private int shareFrom;
    private int shareTo;
    private int shareRows;

    void makeRoom(int batchRows) {
        if (created.length < batchRows) {
            links = new long[Math.max(batchRows, 2 * created.length)];
            wanted = new int[links.length];
            created = new long[links.length];
        }
    }

    void beginShare(RowHeap heap, boolean related, int from, int to) {
        writer.begin(heap, related);
        shareFrom = from;
        shareTo = to;
        shareRows = 0;
    }

    boolean isInShare() {
        return shareTo > 0;
    }

    void endShare() {
        writer.end();
        shareTo = 0;
    }

    /** Asks for a row to be created by the next {@link #createWanted}, unless it has been already. The rows must ascend. */
    void want(int row) {
        if (created[row] == Link.NONE) {
            wanted[wantedRows++] = row;
        }
    }

    /** Creates all the wanted rows or none. The share has been looked at up to row {@code seenTo}. */
    void createWanted(RowList rows, int seenTo) {
        int count = wantedRows;
        wantedRows = 0;
        long laterRows = laterRows(count, seenTo);
        if (count > 0 && wanted[count - 1] - wanted[0] == count - 1) {
            writer.insertDataRows(rows, wanted[0], wanted[0] + count, created, laterRows);
        } else if (count > 0) {
            createScattered(rows, count, laterRows);
        }
    }

    /** Creates a range of rows a group at a time, before a share begins. Those of a group need not be neighbours. */
    void createInGroups(RowHeap heap, RowList rows, int from, int to, IntUnaryOperator groupOfRow) {
        if (byGroup.length < to - from) {
            byGroup = new long[Math.max(to - from, 2 * byGroup.length)];
        }
        for (int row = from; row < to; row++) {
            byGroup[row - from] = (long) groupOfRow.applyAsInt(row) << Integer.SIZE | row;
        }
        Arrays.sort(byGroup, 0, to - from);
        for (int i = 0; i < to - from; i++) {
            want((int) byGroup[i]);
            if (i + 1 == to - from || byGroup[i + 1] >>> Integer.SIZE != byGroup[i] >>> Integer.SIZE) {
                beginShare(heap, true, from, to);
                try {
                    createWanted(rows, to);
                } finally {
                    endShare();
                }
            }
        }
    }

    /** Returns the link that was created ahead for a row, if any, which is the caller's from now on. */
    long claim(int row) {
        long link = created[row];
        created[row] = Link.NONE;
        return link;
    }

    /** Creates the row for a key that has the link {@code current}, and whose entry is reserved. */
    long createNow(RowHeap heap, int row, long current, RowList source, int sourceRow) {
        if (current != Link.NONE || !isInShare()) {
            return heap.insertDataRow(source, sourceRow, current);
        }
        writer.insertDataRows(source, sourceRow, sourceRow + 1, links, laterRows(1, row + 1));
        return links[sourceRow];
    }

    /** Frees the rows of a range that no one has claimed, and returns how many. */
    int rollBack(RowHeap heap, int from, int to) {
        int rolledBack = 0;
        for (int row = from; row < to; row++) {
            if (created[row] != Link.NONE) {
                heap.remove(claim(row));
                rolledBack++;
            }
        }
        return rolledBack;
    }

    long heapBytes() {
        return selection.heapBytes()
                + (long) Integer.BYTES * wanted.length
                + (long) Long.BYTES * (links.length + created.length + byGroup.length);
    }

    int peakReservedPages() {
        return writer.peakReservedPages();
    }

    private void createScattered(RowList rows, int count, long laterRows) {
        try {
            selection.select(rows, wanted, count);
            writer.insertDataRows(selection, 0, count, links, laterRows);
        } finally {
            selection.clear();
        }
        for (int i = 0; i < count; i++) {
            created[wanted[i]] = links[i];
        }
    }

    /** Guesses that the rest of the share needs as many rows for each key as its start did. */
    private long laterRows(int newRows, int seenTo) {
        shareRows += newRows;
        return seenTo == shareTo ? 0 : (long) shareRows * (shareTo - seenTo) / (seenTo - shareFrom);
    }
}
