package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.core.internal.row.RowSorter;
import dev.shardleaf.core.internal.row.WordSorter;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table a page at a time, in its {@link KeyOrder}. Each step finds the page of its cursor anew, and no split or
 * merge changes that order, so a key that stays in the table is visited exactly once. Only keys of equal rank are read
 * to be sorted.
 */
final class HashScanner {
    private final Lookup lookup = new Lookup();
    private final EntryList entries = new EntryList();
    private final WordSorter byRank = new WordSorter();
    private final RowSorter byKey = new RowSorter();
    private final RowBuffer keys = new RowBuffer();
    private final RowSelection sortedKeys = new RowSelection();
    private @Nullable RowReader rows;

    // The entries that lie ahead, in order.
    private long[] links = {};
    private long[] ranks = {};
    private int size;

    void step(HashTable table, RankCursor cursor, int limit, IndexAccess.StepFetcher fetcher) {
        rows = table.rows;
        for (int attempt = 0; lookup.open(table, Tag.of(cursor.rank(), 1), attempt); attempt++) {
            try {
                if (readPage(table, cursor, limit, fetcher)) {
                    return;
                }
            } finally {
                lookup.close();
            }
        }
        cursor.exhaust();
    }

    /** Appends nothing if the link has gone stale, and then the step is discarded. */
    void copyKey(int position, RowBuffer out) {
        Objects.requireNonNull(rows).readKey(links[position], out);
    }

    private boolean readPage(HashTable table, RankCursor cursor, int limit, IndexAccess.StepFetcher fetcher) {
        long endRank = BucketPage.endRank(lookup.primary());
        entries.clear();
        while (lookup.page() != 0) {
            table.slots.copyEntries(lookup.page(), cursor.rank(), entries);
            if (!lookup.nextPage(table)) {
                return false;
            }
        }
        if (!sort(table, cursor, limit)) {
            return false;
        }
        int fetched = size == 0 ? 0 : fetcher.fetch(links, Math.min(size, limit));
        boolean withinRank = fetched < size && ranks[fetched] == ranks[fetched - 1];
        keys.clear();
        if ((withinRank && !table.rows.readKey(links[fetched], keys)) || !lookup.validate()) {
            fetcher.discard();
            return false;
        }
        if (withinRank) {
            cursor.backTo(keys, 0);
        } else {
            cursor.moveTo(fetched < size ? ranks[fetched] : endRank);
        }
        return true;
    }

    /** Lists the entries in order, up to one past the limit. Returns false if a row has gone. */
    private boolean sort(HashTable table, RankCursor cursor, int limit) {
        int count = entries.size();
        if (links.length < count) {
            ranks = new long[2 * count];
            links = new long[2 * count];
        }
        byRank.reset(count);
        for (int i = 0; i < count; i++) {
            byRank.set(i, Tag.rank(entries.tag(i)));
        }
        byRank.sort(0, count);
        size = 0;
        for (int from = 0, to; from < count && size <= limit; from = to) {
            to = byRank.endOfTie(from, count);
            if (to - from == 1 && !cursor.divides(byRank.word(from))) {
                add(from);
            } else if (!addByKey(table, cursor, from, to)) {
                return false;
            }
        }
        return true;
    }

    private boolean addByKey(HashTable table, RankCursor cursor, int from, int to) {
        keys.clear();
        for (int i = from; i < to; i++) {
            if (!table.rows.readKey(entries.link(byRank.origin(i)), keys)) {
                return false;
            }
        }
        byKey.sort(keys, null, KeyOrder.BYTES, sortedKeys);
        for (int i = 0; i < sortedKeys.size(); i++) {
            if (!cursor.hasPassed(sortedKeys, i)) {
                add(from + sortedKeys.position(i));
            }
        }
        return true;
    }

    private void add(int sortedIndex) {
        ranks[size] = byRank.word(sortedIndex);
        links[size++] = entries.link(byRank.origin(sortedIndex));
    }
}
