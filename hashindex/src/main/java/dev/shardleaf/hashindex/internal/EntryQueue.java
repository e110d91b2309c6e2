package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PageQueue;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;

/**
 * A queue of the entries that a bulk load stages, one for each row. An entry is two words, and sorting by the
 * first gives the index's order.
 *
 * <pre>
 * head: | tag: 40 | high ordinal: 24 |
 * tail: | low ordinal: 16 | link: 48 |
 * </pre>
 *
 * The {@link Tag} is all that the index keeps of a hash, and two keys may share it.
 */
public final class EntryQueue extends PageQueue {
    static final int HASH_BITS = 40;

    private static final int ENTRY_BYTES = 2 * Long.BYTES;
    private static final int HIGH_ORDINAL_BITS = Long.SIZE - HASH_BITS;
    private static final int LOW_ORDINAL_BITS = Long.numberOfLeadingZeros(Link.MAX);

    /** Takes the two words of an entry. */
    public interface Action {
        void accept(long head, long tail);
    }

    public EntryQueue(PageOwner owner) {
        super(owner);
    }

    static boolean haveSameHash(long head, long otherHead) {
        return (head ^ otherHead) >>> HIGH_ORDINAL_BITS == 0;
    }

    /** Returns a hash that has the entry's tag. Reversing the rank gives its low half back. */
    static long hashOf(long head) {
        long tag = head >>> HIGH_ORDINAL_BITS;
        return (long) Tag.fingerprint(tag) << Integer.SIZE | KeyOrder.rankOf(Tag.rank(tag));
    }

    static long linkOf(long tail) {
        return tail & Link.MAX;
    }

    static long ordinalOf(long head, long tail) {
        return (head << HASH_BITS | tail >>> HIGH_ORDINAL_BITS) >>> HIGH_ORDINAL_BITS;
    }

    public void addRow(long hash, long link, long ordinal) {
        long head = Tag.of(hash) << HIGH_ORDINAL_BITS | ordinal >>> LOW_ORDINAL_BITS;
        add(head, ordinal << (Long.SIZE - LOW_ORDINAL_BITS) | link);
    }

    public void add(long head, long tail) {
        makeRoom(ENTRY_BYTES);
        int at = claim(ENTRY_BYTES);
        MEMORY.putLong(lastPage, at, head);
        MEMORY.putLong(lastPage, at + Long.BYTES, tail);
        size++;
    }

    int entriesPerPage() {
        return capacity / ENTRY_BYTES;
    }

    /** Moves the first page's entries into two arrays, from a position on, and returns where they end. */
    int takePage(long[] heads, long[] tails, int from) {
        long page = firstPage();
        int count = usedBytes(page) / ENTRY_BYTES;
        for (int i = 0; i < count; i++) {
            heads[from + i] = headAt(page, i);
            tails[from + i] = tailAt(page, i);
        }
        size -= count;
        freeFirstPage();
        return from + count;
    }

    public void forEach(Action action) {
        pages().forEach(page -> {
            for (int i = 0, count = usedBytes(page) / ENTRY_BYTES; i < count; i++) {
                action.accept(headAt(page, i), tailAt(page, i));
            }
        });
    }

    /** Adds the entries to a table, which must lack their keys. They must be sorted, and have each key once. */
    public void mergeInto(HashTable table) {
        NewEntries entries = new View(pages().toArray(), entriesPerPage(), Math.toIntExact(size));
        BulkMerge.prepare(table, entries).commit();
    }

    private static long headAt(long page, int entry) {
        return MEMORY.getLong(page, CONTENT + entry * ENTRY_BYTES);
    }

    private static long tailAt(long page, int entry) {
        return MEMORY.getLong(page, CONTENT + entry * ENTRY_BYTES + Long.BYTES);
    }

    /** Random access to the entries, which is valid until the queue changes. */
    private static final class View implements NewEntries {
        private final long[] pages;
        private final int perPage;
        private final int size;

        /** The page last read, which spares most reads a division. */
        private long page;

        private int firstOnPage;

        View(long[] pages, int perPage, int size) {
            this.pages = pages;
            this.perPage = perPage;
            this.size = size;
            this.firstOnPage = -perPage;
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public long rank(int index) {
            int entry = seek(index);
            return headAt(page, entry) >>> Integer.SIZE;
        }

        @Override
        public long hash(int index) {
            int entry = seek(index);
            return hashOf(headAt(page, entry));
        }

        @Override
        public long link(int index) {
            int entry = seek(index);
            return linkOf(tailAt(page, entry));
        }

        private int seek(int index) {
            if (index < firstOnPage || index - firstOnPage >= perPage) {
                page = pages[index / perPage];
                firstOnPage = index - index % perPage;
            }
            return index - firstOnPage;
        }
    }
}
