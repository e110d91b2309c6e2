package dev.shardleaf.internal.bulk;

import static dev.shardleaf.hashindex.internal.EntryQueue.haveSameHash;
import static dev.shardleaf.hashindex.internal.EntryQueue.linkOf;
import static dev.shardleaf.hashindex.internal.EntryQueue.ordinalOf;

import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.RowReader;
import dev.shardleaf.hashindex.internal.EntryQueue;
import dev.shardleaf.hashindex.internal.HashEntries;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.Arrays;
import java.util.function.LongPredicate;

/**
 * A load into a hash index. It stages each row's hash and link, while the key stays in the row, and is read only where two
 * staged hashes agree. The entries go into the index in one pass over its pages.
 */
final class HashLoad extends PartitionLoad {
    private final EntryQueue unsorted = new EntryQueue(stagePages);
    private final EntryQueue added = new EntryQueue(stagePages);

    /** The rows that replace stored ones. An entry here is two links: the stored row, and the loaded one. */
    private final EntryQueue replacing = new EntryQueue(stagePages);

    /**
     * Every loaded row, as ranges of consecutive links: the first, and how many. {@link #unindex} needs only these, so
     * {@link #added} is freed as soon as it is merged, and the next partition's index can reuse its pages.
     */
    private final EntryQueue spans = new EntryQueue(stagePages);

    HashLoad(LocalPartition partition, Repeats repeats) {
        super(partition, repeats);
    }

    @Override
    synchronized void stage(InputBatch batch, int from, int to) {
        long[] links = batch.links;
        for (int i = from, spanStart = from; i < to; i++) {
            unsorted.addRow(batch.hash(i), links[i], batch.ordinal(i));
            if (i + 1 == to || links[i + 1] != links[i] + 1) {
                spans.add(links[spanStart], i + 1 - spanStart);
                spanStart = i + 1;
            }
        }
    }

    @Override
    synchronized long stagedRows() {
        return unsorted.size();
    }

    @Override
    synchronized long stagedPages() {
        return unsorted.pages().count() + spans.pages().count();
    }

    @Override
    void settle(CommitScratch scratch) {
        var settler = new Settler();
        scratch.entrySorter.sort(unsorted, settler::take);
        settler.fileWinners();
        changes = added.size() + replacing.size();
    }

    @Override
    void forEachRow(CommitScratch scratch, RowAction action) {
        added.forEach((head, link) -> action.accept(Link.NONE, link));
        forEachReplacing(scratch, action);
    }

    @Override
    void forEachReplacing(CommitScratch scratch, RowAction action) {
        replacing.forEach(action::accept);
    }

    @Override
    void index(CommitScratch scratch) {
        added.mergeInto(table());
        replacing.forEach((previous, link) -> relink(previous, link, scratch));
        if (!isWatched()) {
            added.clear();
        }
    }

    @Override
    void unindex(CommitScratch scratch) {
        replacing.forEach((previous, link) -> relink(link, previous, scratch));
        spans.forEach((firstLink, count) -> {
            for (long link = firstLink; link < firstLink + count; link++) {
                if (relink(link, Link.NONE, scratch)) {
                    data().heap.remove(link);
                }
            }
        });
    }

    /** Points a row's index entry, if it has one, at another link. Returns false if the row was freed as a duplicate. */
    private boolean relink(long link, long newLink, CommitScratch scratch) {
        scratch.row.clear();
        boolean exists = data().reader.readKey(link, scratch.row);
        if (exists) {
            scratch.entries.replace(table(), KeyOrder.hashOf(scratch.row, 0), link, newLink);
        }
        return exists;
    }

    private HashTable table() {
        return (HashTable) data().index;
    }

    /** Picks one row for each key from the entries, which come sorted by hash, and files it as added or replacing. */
    private final class Settler {
        private final HashTable table = table();
        private final boolean tableHasRows = table.size() > 0;
        private final HashEntries entries = new HashEntries();
        private final RowBuffer key = new RowBuffer();
        private long soughtLink;
        private final LongPredicate storesSoughtKey = link -> haveSameKey(soughtLink, data().reader, link);

        /** For the current hash, the winning entry so far of each distinct key. */
        private long[] heads = new long[1];

        private long[] tails = new long[1];
        private int winners;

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

        void fileWinners() {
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
            } else if (enters(linkOf(tail), ordinalOf(head, tail), stored)) {
                replacing.add(stored, linkOf(tail));
            }
        }

        private void contest(long head, long tail) {
            int rival = 0;
            while (rival < winners && !haveSameKey(linkOf(tail), heap.reader(), linkOf(tails[rival]))) {
                rival++;
            }
            if (rival < winners) {
                long rivalOrdinal = ordinalOf(heads[rival], tails[rival]);
                if (!repeats.beats(heap, linkOf(tail), ordinalOf(head, tail), linkOf(tails[rival]), rivalOrdinal)) {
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
            heap.reader().readKey(loadedLink, key);
            return reader.hasKey(link, key.array(), key.keyOffset(0), key.keyLength(0));
        }
    }
}
