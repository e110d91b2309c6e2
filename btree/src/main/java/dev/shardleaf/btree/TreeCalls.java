package dev.shardleaf.btree;

import dev.shardleaf.btree.internal.Probes;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.btree.internal.TreeReader;
import dev.shardleaf.btree.internal.TreeWriter;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.EntryUpdater;
import dev.shardleaf.core.internal.Index;
import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.core.internal.ScratchPool;
import dev.shardleaf.core.internal.SortedRows;

/**
 * The scratch of one call to a {@link BPlusTree}. It works on its own copy of the keys, because the tree trusts their
 * order and lengths, and the caller could change a batch meanwhile.
 */
final class TreeCalls implements AutoCloseable {
    private static final ScratchPool<TreeCalls> POOL = new ScratchPool<>(TreeCalls::new);
    private static final int KEPT_BYTES = 1 << 20;

    private final RowBuffer keys = new RowBuffer();
    private final SortedRows sorted = new SortedRows();
    private final Probes probes = new Probes();
    private final TreeReader reader = new TreeReader();
    private final TreeWriter writer = new TreeWriter();
    private final long[] onePrevious = new long[1];
    private long[] seen = {};

    static TreeCalls forKey(byte[] key, int pageBytes) {
        checkKey(key.length, pageBytes);
        TreeCalls calls = POOL.borrow();
        calls.keys.remove(key);
        return calls;
    }

    static TreeCalls forKeys(RowBatch batch, int pageBytes) {
        TreeCalls calls = POOL.borrow();
        for (int row = 0; row < batch.size(); row++) {
            calls.keys.addRemoval((RowBuffer) batch, row);
            checkKey(calls.keys.keyLength(row), pageBytes);
        }
        return calls;
    }

    private static void checkKey(int length, int pageBytes) {
        if (length > Index.maxKeyBytes(pageBytes)) {
            throw Index.keyTooLong(length, pageBytes);
        }
    }

    static long checkLink(long link) {
        if (link < 0 || link > Link.MAX) {
            throw new IllegalArgumentException(
                    "The link is " + link + ". Use one from 1 to 2^48 - 1, or ABSENT to remove the key.");
        }
        return link;
    }

    long find(Tree tree, int row) {
        return reader.find(tree, keys.array(), keys.keyOffset(row), keys.keyLength(row), null);
    }

    void findAll(Tree tree, long[] links) {
        for (int from = 0; from < keys.size(); from += Probes.LANES) {
            probe(tree, keys, from);
            for (int lane = 0; lane < probes.lanes(); lane++) {
                links[from + lane] = probes.link(lane) == Probes.UNKNOWN ? find(tree, from + lane) : probes.link(lane);
            }
        }
    }

    /** Updates the only key, and returns the link that it had. */
    long update(Tree tree, LinkUpdater updater) {
        updateAll(tree, updater, onePrevious);
        return onePrevious[0];
    }

    void updateAll(Tree tree, LinkUpdater updater, long[] previous) {

        if (seen.length < keys.size()) {
            seen = new long[keys.size()];
        }
        sorted.sort(keys, null, KeyOrder.BYTES);
        RowList distinct = sorted.distinct();
        EntryUpdater entryUpdater = new RepeatsInOrder(updater, previous);
        if (distinct.size() == 1) {
            writer.update(tree, distinct, 0, 1, entryUpdater);
            return;
        }
        for (int from = 0, to; from < distinct.size(); from = to) {
            probe(tree, distinct, from);
            to = Math.min(distinct.size(), from + probes.rowsCovered());
            writer.update(tree, distinct, from, to, entryUpdater, probes);
        }
    }

    private void probe(Tree tree, RowList rows, int from) {
        probes.clear();
        for (int row = from; row < Math.min(rows.size(), from + Probes.LANES); row++) {
            probes.add(tree, rows, row);
        }
        probes.run(rows);
    }

    @Override
    public void close() {
        if (keys.bytes() <= KEPT_BYTES) {
            keys.clear();
            probes.clear();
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
            long link = current;
            for (int repeat = 0; repeat < sorted.repeats(row); repeat++) {
                int position = sorted.position(row, repeat);
                seen[position] = link;
                link = checkLink(updater.update(position, link));
            }
            return link;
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
