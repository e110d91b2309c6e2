package dev.shardleaf.core.internal.standalone;

import dev.shardleaf.core.LinkUpdater;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.core.internal.sync.ScratchPool;
import org.jspecify.annotations.Nullable;

/**
 * The scratch of one call to a {@link StandaloneIndex}. It works on its own copy of the keys, because the index trusts their
 * order and lengths, and the caller could change a batch meanwhile.
 */
final class IndexCalls implements AutoCloseable {
    private static final ScratchPool<IndexCalls> POOL = new ScratchPool<>(IndexCalls::new);
    private static final int KEPT_BYTES = 1 << 20;

    private final RowBuffer keys = new RowBuffer();
    private final SortedRows sorted = new SortedRows();
    private final IndexScratch indexes = new IndexScratch();
    private final RowBuffer scratchRow = new RowBuffer();
    private final long[] onePrevious = new long[1];
    private long[] seen = {};
    private @Nullable IndexProbes lastProbes;

    static IndexCalls forKey(byte[] key, int pageBytes) {
        checkKey(key.length, pageBytes);
        IndexCalls calls = POOL.borrow();
        calls.keys.remove(key);
        return calls;
    }

    static IndexCalls forKeys(RowBatch batch, int pageBytes) {
        IndexCalls calls = POOL.borrow();
        checkKey(calls.keys.addRemovals((RowBuffer) batch), pageBytes);
        return calls;
    }

    private static void checkKey(int length, int pageBytes) {
        if (length > Index.maxKeyBytes(pageBytes)) {
            throw Index.keyTooLong(length, pageBytes);
        }
    }

    static void checkLength(int rows, long[] array, String name) {
        if (array.length < rows) {
            throw new IllegalArgumentException("The batch has %d rows, and %s has room for %d. Pass a longer array."
                    .formatted(rows, name, array.length));
        }
    }

    static long checkLink(long link) {
        if (link < 0 || link > Link.MAX) {
            throw new IllegalArgumentException(
                    "The link is " + link + ". Use one from 1 to 2^48 - 1, or ABSENT to remove the key.");
        }
        return link;
    }

    long find(StandaloneIndex in, int row) {
        return in.keeping.find(indexes.of(in.index), in.index, keys, row, scratchRow);
    }

    void findAll(StandaloneIndex in, long[] links) {
        checkLength(keys.size(), links, "links");
        for (int from = 0; from < keys.size(); from += IndexProbes.LANES) {
            IndexProbes probes = probe(in.index, keys, from, IndexProbes.LANES);
            in.keeping.collect(probes, keys, scratchRow, links, from);
            for (int row = from; row < from + probes.lanes(); row++) {
                links[row] = links[row] == IndexProbes.UNKNOWN ? find(in, row) : links[row];
            }
        }
    }

    /** Updates the only key, and returns the link that it had. */
    long update(StandaloneIndex in, LinkUpdater updater) {
        updateAll(in, updater, onePrevious);
        return onePrevious[0];
    }

    void updateAll(StandaloneIndex in, LinkUpdater updater, long[] previous) {
        checkLength(
                keys.size(), previous, "previous"); // Again, since the batch may have grown. Settling must not throw.
        if (seen.length < keys.size()) {
            seen = new long[keys.size()];
        }
        sorted.sort(keys, null, in.index.order());
        RowList distinct = sorted.distinct();
        EntryUpdater entryUpdater = in.keeping.forEntries(new RepeatsInOrder(updater, previous), distinct, scratchRow);
        IndexAccess access = indexes.of(in.index);
        if (distinct.size() == 1) {
            access.update(in.index, distinct, 0, 1, entryUpdater, false);
            return;
        }
        for (int from = 0, to; from < distinct.size(); from = to) {
            int lanes = access.probes().lanesWanted(from == 0, distinct.size() - from);
            to = Math.min(
                    distinct.size(),
                    from + probe(in.index, distinct, from, lanes).rowsCovered());
            access.update(in.index, distinct, from, to, entryUpdater, true);
        }
    }

    private IndexProbes probe(Index index, RowList rows, int from, int lanes) {
        IndexProbes probes = indexes.of(index).probes();
        lastProbes = probes;
        probes.clear();
        for (int row = from; row < Math.min(rows.size(), from + lanes); row++) {
            probes.add(index, rows, row);
        }
        probes.run(rows);
        return probes;
    }

    @Override
    public void close() {
        if (keys.bytes() <= KEPT_BYTES) {
            keys.clear();
            if (lastProbes != null) {
                lastProbes.clear();
            }
            POOL.giveBack(this);
        }
    }

    /** Passes a key's link through each of its rows in turn. */
    private final class RepeatsInOrder implements EntryUpdater {
        private final LinkUpdater updater;
        private final long[] previous;

        RepeatsInOrder(LinkUpdater updater, long[] previous) {
            this.updater = updater;
            this.previous = previous;
        }

        @Override
        public long decide(int row, long current) {
            long link = update(sorted.position(row, 0), current);
            for (int repeat = 1; repeat < sorted.repeats(row); repeat++) {
                link = update(sorted.position(row, repeat), link);
            }
            return link;
        }

        private long update(int position, long link) {
            seen[position] = link;
            return checkLink(updater.update(position, link));
        }

        @Override
        public void settle(int row, long previousLink, long decided, boolean applied) {
            for (int repeat = 0; applied && repeat < sorted.repeats(row); repeat++) {
                int position = sorted.position(row, repeat);
                previous[position] = seen[position];
            }
        }
    }
}
