package dev.shardleaf.internal.bulk;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.DuplicateKeyException;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;

/**
 * Decides which of two rows with one key stays. Under {@code FAIL} it also remembers the earliest duplicate of the
 * whole load. A key's first row wins every comparison, so it does meet the second, in whatever order they come.
 * Thread-safe.
 */
final class Repeats {
    /** The ordinal of a row that the table has already. */
    private static final long STORED = -1;

    private final OnDuplicate rule;
    private final RowBuffer key = new RowBuffer();
    private volatile long ordinal = Long.MAX_VALUE;
    private long earlierOrdinal;

    Repeats(OnDuplicate rule) {
        this.rule = rule;
    }

    /** Returns whether a loaded row wins against a rival with the same key, and frees the loser. */
    boolean beats(RowHeap heap, long link, long rowOrdinal, long rivalLink, long rivalOrdinal) {
        note(Math.min(rowOrdinal, rivalOrdinal), Math.max(rowOrdinal, rivalOrdinal), heap, link);
        boolean wins = rule == OnDuplicate.LAST ? rowOrdinal >= rivalOrdinal : rowOrdinal < rivalOrdinal;
        heap.remove(wins ? rivalLink : link);
        return wins;
    }

    /** Returns whether a loaded row is to replace the table's, and frees it if not. */
    boolean beatsStored(RowHeap heap, long link, long rowOrdinal) {
        note(STORED, rowOrdinal, heap, link);
        if (rule != OnDuplicate.LAST) {
            heap.remove(link);
        }
        return rule == OnDuplicate.LAST;
    }

    synchronized void throwIfAny(String table) {
        if (key.size() > 0) {
            throw new DuplicateKeyException(table, key.key(0), ordinal, earlierOrdinal);
        }
    }

    private void note(long earlier, long later, RowHeap heap, long link) {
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
