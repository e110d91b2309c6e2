package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.core.internal.RowSelection;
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
    private final RowSelection wanted = new RowSelection();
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

    /** Asks for a row to be created by the next {@link #createWanted}, unless it has been already. */
    void want(RowList rows, int row) {
        if (created[row] == Link.NONE) {
            if (wanted.size() == 0) {
                wanted.reset(rows);
            }
            wanted.add(rows, row);
        }
    }

    /** Creates all the wanted rows or none. The share has been looked at up to row {@code seenTo}. */
    void createWanted(int seenTo) {
        try {
            writer.insertDataRows(wanted, 0, wanted.size(), links, laterRows(wanted.size(), seenTo));
            for (int i = 0; i < wanted.size(); i++) {
                created[wanted.position(i)] = links[i];
            }
        } finally {
            wanted.clear();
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
            want(rows, (int) byGroup[i]);
            if (i + 1 == to - from || byGroup[i + 1] >>> Integer.SIZE != byGroup[i] >>> Integer.SIZE) {
                beginShare(heap, true, from, to);
                try {
                    createWanted(to);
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
        return wanted.heapBytes() + (long) Long.BYTES * (links.length + created.length + byGroup.length);
    }

    int peakReservedPages() {
        return writer.peakReservedPages();
    }

    /** Guesses that the rest of the share needs as many rows for each key as its start did. */
    private long laterRows(int newRows, int seenTo) {
        shareRows += newRows;
        return seenTo == shareTo ? 0 : (long) shareRows * (shareTo - seenTo) / (seenTo - shareFrom);
    }
}
