package dev.shardleaf.internal.bulk;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.DuplicateKeyException;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;

/** The rule for repeated keys and, if they are to fail, the earliest one found in any partition. Thread-safe. */
final class Repeats {
    /** The ordinal of a row that the table has already. */
    static final long STORED = -1;

    private final OnDuplicate rule;
    private volatile long ordinal = Long.MAX_VALUE;
    private long earlierOrdinal;
    private final RowBuffer row = new RowBuffer();

    Repeats(OnDuplicate rule) {
        this.rule = rule;
    }

    /**
     * Notes that two rows have one key, and returns whether the later one wins. The earliest repeat is always among the
     * pairs noted, because a key's first row wins whenever it is met.
     *
     * @param link where in {@code heap} either row is
     */
    boolean laterWins(long earlier, long later, RowHeap heap, long link) {
        if (rule == OnDuplicate.FAIL && later <= ordinal) {
            note(earlier, later, heap, link);
        }
        return rule == OnDuplicate.LAST;
    }

    synchronized void throwIfAny(String table) {
        if (row.size() > 0) {
            throw new DuplicateKeyException(table, row.key(0), ordinal, earlierOrdinal);
        }
    }

    private synchronized void note(long earlier, long later, RowHeap heap, long link) {
        if (later < ordinal || (later == ordinal && earlier < earlierOrdinal)) {
            row.clear();
            heap.reader().read(link, row);
            earlierOrdinal = earlier;
            ordinal = later;
        }
    }
}
