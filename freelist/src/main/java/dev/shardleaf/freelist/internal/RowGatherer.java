package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies the rows of many links, optimistically. It reads all their slots, then touches all the rows, and then copies them, so that the cache
 * misses of each step overlap. Reusable, for one thread at a time.
 */
public final class RowGatherer {
    private static final int MAX_ROWS = RowPrefetcher.MAX_LINKS;

    // For each row of a round: its page, that page's version, and what its slot holds.
    private final long[] pages = new long[MAX_ROWS];
    private final long[] versions = new long[MAX_ROWS];
    private final int[] records = new int[MAX_ROWS];

    private final RowPrefetcher prefetcher = new RowPrefetcher();

    /**
     * Appends the rows of validated links until {@code out} has so many bytes, which the last row may pass, and returns the position of
     * the first link that it left. A link that has gone stale may give no row, or garbage: the caller checks that its entry still stands.
     *
     * @param largeRows appends something in place of a row that takes more than a page, given its position, or is null if those are read too
     */
    public int gather(
            RowReader rows,
            long[] links,
            int from,
            int to,
            RowBuffer out,
            int maxBytes,
            @Nullable IntConsumer largeRows) {
        int pageBytes = rows.pool().pageSize();
        int usualBytes = rows.usualRecordBytes();
        int next = from;
        while (next < to && out.bytes() < maxBytes) {
            int count = Math.min(to - next, 1 + Math.min(MAX_ROWS - 1, (maxBytes - out.bytes()) / usualBytes));
            prefetcher.fetch(rows, links, next, next + count);
            findRecords(rows.pool(), links, next, count);
            for (int row = 0; row < count && out.bytes() < maxBytes; ) {
                int end = copy(row, count, pageBytes, out, maxBytes);
                if (end == row) {
                    copyAlone(rows, links, next, out, largeRows);
                    end++;
                }
                next += end - row;
                row = end;
            }
        }
        return next;
    }

    private void findRecords(PagePool pool, long[] links, int from, int count) {
        int pageBytes = pool.pageSize();
        for (int row = 0; row < count; row++) {
            long link = links[from + row];
            long page = pool.address(Link.pageId(link));
            pages[row] = page;
            versions[row] = Latch.awaitVersion(page);
            records[row] = DataPage.record(page, Link.slot(link), pageBytes);
        }
    }

    /** Returns where it stopped: at the budget, or before a record that is not a whole row or whose page has changed. */
    private int copy(int from, int to, int pageBytes, RowBuffer out, int maxBytes) {
        int row = from;
        for (; row < to && out.bytes() < maxBytes; row++) {
            int record = records[row];
            boolean isWhole = record != DataPage.VACANT && !DataPage.isHead(record);
            int rowBytes = isWhole ? DataPage.recordBytes(pages[row], record, pageBytes) : 0;
            if (rowBytes <= 0) {
                break;
            }
            int at = out.reserve(rowBytes); // No more than a page, however torn.
            MEMORY.read(pages[row], record, out.array(), at, rowBytes);
            if (!Latch.validate(pages[row], versions[row])) {
                break;
            }
            out.commitRow(rowBytes);
        }
        return row;
    }

    private static void copyAlone(
            RowReader rows, long[] links, int position, RowBuffer out, @Nullable IntConsumer largeRows) {
        if (largeRows != null && rows.isFragmented(links[position])) {
            largeRows.accept(position);
        } else {
            rows.read(links[position], out);
        }
    }
}
