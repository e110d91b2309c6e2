package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.hashindex.internal.EntryQueue.haveSameHash;
import static dev.shardleaf.hashindex.internal.EntryQueue.linkOf;
import static dev.shardleaf.hashindex.internal.EntryQueue.ordinalOf;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.Arrays;
import java.util.function.LongPredicate;

/**
 * Finds out which of a bulk load's entries have the same key, and which keys the table has. It reads keys only where two {@link Tag}s
 * agree. The caller keeps all writers out of the table. It is used once, by one thread.
 */
public final class HashSettler {
    /** Decides between rows with the same key. It may free the loser. */
    public interface Judge {
        /** Returns whether a loaded row wins against another. */
        boolean beats(long link, long ordinal, long rivalLink, long rivalOrdinal);

        /** Returns whether a loaded row is to replace the table's. */
        boolean replaces(long link, long ordinal, long storedLink);
    }

    private final HashTable table;
    private final boolean tableHasRows;
    private final RowReader loaded;
    private final Judge judge;
    private final EntryQueue added;
    private final EntryQueue replacing;
    private final HashEntries entries = new HashEntries();
    private final RowBuffer key = new RowBuffer();
    private final LongPredicate storesSoughtKey;
    private long soughtLink;

    /** For the current hash, the winning entry so far of each distinct key. */
    private long[] heads = new long[1];

    private long[] tails = new long[1];
    private int winners;

    /**
     * Creates a settler for the rows that {@code loaded} reads.
     *
     * @param added gets the entries of new keys, in order, each with its bare link as its second word
     * @param replacing gets two links for each other key: the stored row's, and the loaded one's
     */
    public HashSettler(HashTable table, RowReader loaded, Judge judge, EntryQueue added, EntryQueue replacing) {
        this.table = table;
        this.tableHasRows = table.size() > 0;
        this.loaded = loaded;
        this.judge = judge;
        this.added = added;
        this.replacing = replacing;
        this.storesSoughtKey = link -> haveSameKey(soughtLink, table.rows, link);
    }

    /** Empties a queue of entries in any order, and files one for each key. */
    public void settle(EntryQueue unsorted, EntrySorter sorter) {
        sorter.sort(unsorted, this);
        fileWinners();
    }

    /** Takes the next entries, sorted by hash. */
    void take(long[] nextHeads, long[] nextTails, int count) {
        for (int i = 0; i < count; i++) {
            if (winners > 0 && !haveSameHash(nextHeads[i], heads[0])) {
                fileWinners();
            }
            if (winners == 0 && i + 1 < count && !haveSameHash(nextHeads[i], nextHeads[i + 1])) {
                file(nextHeads[i], nextTails[i]);
            } else {
                contest(nextHeads[i], nextTails[i]);
            }
        }
    }

    private void fileWinners() {
        for (int i = 0; i < winners; i++) {
            file(heads[i], tails[i]);
        }
        winners = 0;
    }

    private void file(long head, long tail) {
        soughtLink = linkOf(tail);
        long stored = tableHasRows ? entries.find(table, EntryQueue.hashOf(head), storesSoughtKey) : Link.NONE;
        if (stored == Link.NONE) {
            added.add(head, linkOf(tail));
        } else if (judge.replaces(linkOf(tail), ordinalOf(head, tail), stored)) {
            replacing.add(stored, linkOf(tail));
        }
    }

    private void contest(long head, long tail) {
        int rival = 0;
        while (rival < winners && !haveSameKey(linkOf(tail), loaded, linkOf(tails[rival]))) {
            rival++;
        }
        if (rival < winners) {
            long rivalOrdinal = ordinalOf(heads[rival], tails[rival]);
            if (!judge.beats(linkOf(tail), ordinalOf(head, tail), linkOf(tails[rival]), rivalOrdinal)) {
                return;
            }
        } else if (winners++ == heads.length) {
            heads = Arrays.copyOf(heads, 2 * winners);
            tails = Arrays.copyOf(tails, 2 * winners);
        }
        heads[rival] = head;
        tails[rival] = tail;
    }

    private boolean haveSameKey(long loadedLink, RowReader reader, long link) {
        key.clear();
        loaded.readKey(loadedLink, key);
        return reader.hasKey(link, key.array(), key.keyOffset(0), key.keyLength(0));
    }
}
