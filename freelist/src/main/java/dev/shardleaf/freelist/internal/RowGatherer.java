package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.function.Consumer;

/**
 * Copies many rows out of a heap that no one is changing, and so without validating them. It reads all their slots, then
 * all their lengths, and then the rows, so that the cache misses of each step overlap. Reusable, for one thread at a time.
 */
public final class RowGatherer {
    public static final int MAX_LINKS = 256;

    private final long[] pages = new long[MAX_LINKS];
    private final int[] records = new int[MAX_LINKS];
    private final int[] lengths = new int[MAX_LINKS];

    /** Appends the rows of the first links to {@code out}, and passes that to {@code drain} whenever it has {@code maxBytes}. */
    public void gather(RowHeap heap, long[] links, int count, RowBuffer out, int maxBytes, Consumer<RowBuffer> drain) {
        for (int i = 0; i < count; i++) {
            pages[i] = heap.pool.address(Link.pageId(links[i]));
            records[i] = DataPage.slotValue(pages[i], Link.slot(links[i]));
        }
        for (int i = 0; i < count; i++) {
            lengths[i] = DataPage.recordBytes(pages[i], records[i], heap.pageBytes);
        }
        for (int i = 0; i < count; i++) {
            if (DataPage.isHead(records[i])) {
                heap.reader().read(links[i], out);
            } else {
                int at = out.reserve(lengths[i]);
                MEMORY.read(pages[i], records[i], out.array(), at, lengths[i]);
                out.commitRow(lengths[i]);
            }
            if (out.bytes() >= maxBytes) {
                drain.accept(out);
            }
        }
    }
}
