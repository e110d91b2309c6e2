package dev.shardleaf.internal.bulk;

import static dev.shardleaf.internal.bulk.EntryQueue.haveSameHash;
import static dev.shardleaf.internal.bulk.EntryQueue.linkOf;
import static dev.shardleaf.internal.bulk.EntryQueue.ordinalOf;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowReader;
import dev.shardleaf.hashindex.internal.HashEntries;
import dev.shardleaf.hashindex.internal.HashTable;
import java.util.Arrays;
import java.util.function.LongPredicate;

/**
 * Picks one row for each key from a {@link HashStage}'s entries, which come sorted by hash, and looks the key up in the
 * partition. It reads keys only where 40 bits of two hashes agree.
 */
final class HashSettler {
    private final HashStage stage;
    private final RowHeap heap;
    private final HeldPartition partition;
    private final HashTable table;
    private final boolean tableHasRows;
    private final Repeats repeats;
    private final HashEntries entries = new HashEntries();
    private final RowBuffer key = new RowBuffer();
    private final LongPredicate storesSoughtKey;
    private long soughtLink;

    /** For the current hash, the winning entry so far of each distinct key. */
    private long[] heads = new long[1];

    private long[] tails = new long[1];
    private int winners;

    HashSettler(HashStage stage, RowHeap heap, HeldPartition partition, Repeats repeats) {
        this.stage = stage;
        this.heap = heap;
        this.partition = partition;
        this.table = (HashTable) partition.index();
        this.tableHasRows = table.size() > 0;
        this.repeats = repeats;
        RowReader stored = partition.heap().reader();
        this.storesSoughtKey = link -> haveSameKey(soughtLink, stored, link);
    }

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

    /** Hands the current hash's winners to the stage. */
    void fileWinners() {
        for (int i = 0; i < winners; i++) {
            file(heads[i], tails[i]);
        }
        winners = 0;
    }

    private void file(long head, long tail) {
        soughtLink = linkOf(tail);
        long stored = tableHasRows ? entries.find(table, EntryQueue.hashOf(head), storesSoughtKey) : Link.NONE;
        if (stored == Link.NONE
                || partition.hasExpired(stored)
                || repeats.beatsStored(heap, linkOf(tail), ordinalOf(head, tail))) {
            stage.file(head, linkOf(tail), stored);
        }
    }

    private void contest(long head, long tail) {
        int rival = 0;
        while (rival < winners && !haveSameKey(linkOf(tail), heap.reader(), linkOf(tails[rival]))) {
            rival++;
        }
        if (rival == winners) {
            if (winners++ == heads.length) {
                heads = Arrays.copyOf(heads, 2 * winners);
                tails = Arrays.copyOf(tails, 2 * winners);
            }
        } else if (!repeats.beats(
                heap,
                linkOf(tail),
                ordinalOf(head, tail),
                linkOf(tails[rival]),
                ordinalOf(heads[rival], tails[rival]))) {
            return;
        }
        heads[rival] = head;
        tails[rival] = tail;
    }

    private boolean haveSameKey(long loadedLink, RowReader reader, long link) {
        key.clear();
        heap.reader().readKey(loadedLink, key);
        return reader.hasKey(link, key.array(), key.keyOffset(0), key.keyLength(0));
    }
}
