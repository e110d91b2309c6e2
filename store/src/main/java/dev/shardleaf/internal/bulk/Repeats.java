package dev.shardleaf.internal.bulk;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.DuplicateKeyException;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;

/**
 * A load's rule for repeated keys. Under {@code FAIL} it remembers the earliest duplicate of the whole load. A key's first row
 * wins every comparison, so it does meet the second, in whatever order they come. Thread-safe.
 */
final class Repeats {
    /** The ordinal of a row that the table has already. */
    static final long STORED = -1;

    final OnDuplicate rule;

    private final RowBuffer key = new RowBuffer();
    private volatile long ordinal = Long.MAX_VALUE;
    private long earlierOrdinal;

    Repeats(OnDuplicate rule) {
        this.rule = rule;
    }

    synchronized void throwIfAny(String table) {
        if (key.size() > 0) {
            throw new DuplicateKeyException(table, key.key(0), ordinal, earlierOrdinal);
        }
    }

    /** Notes two ordinals with one key, which is that of the row at the link. */
    void note(long earlier, long later, RowHeap heap, long link) {
        if (rule != OnDuplicate.FAIL || later > ordinal) {
            return;
        }
        synchronized (this) {
            if (later < ordinal || (later == ordinal && earlier < earlierOrdinal)) {
                key.clear();
                heap.reader().readKey(link, key);
                earlierOrdinal = earlier;
                ordinal = later;
            }
        }
    }
}
