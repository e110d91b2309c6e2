package dev.shardleaf.internal.raw;

import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.btree.internal.TreeReader;
import dev.shardleaf.btree.internal.TreeWriter;
import dev.shardleaf.core.internal.EntryUpdater;
import dev.shardleaf.core.internal.IndexAccess;
import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.PageHeader;
import dev.shardleaf.core.internal.PageOwner;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.core.internal.ScratchPool;
import java.util.function.Consumer;

/** The keys that the host wrote or removed in a copy while it was being received, in a tree of their own. */
final class LocalKeys {
    private static final ScratchPool<TreeWriter> WRITERS = new ScratchPool<>(TreeWriter::new);
    private static final ScratchPool<TreeReader> READERS = new ScratchPool<>(TreeReader::new);
    private static final long PRESENT = 1;

    private final PageOwner owner;
    private final Tree tree;

    LocalKeys(PagePool pool) {
        this.owner = new PageOwner(pool, PageHeader.STAGE);
        this.tree = new Tree(owner);
    }

    /** Adds the keys that a write applied, out of a range of its rows. */
    void addApplied(EntryWrite write, int from, int to) {
        TreeWriter writer = WRITERS.borrow();
        EntryUpdater updater = new EntryUpdater() {
            @Override
            public long decide(int row, long current) {
                return write.isApplied(row) ? PRESENT : current;
            }

            @Override
            public void settle(int row, long previous, long decided, boolean applied) {}
        };
        for (int start = from, end; start < to; start = end) { // A hash table's batch is in another order.
            end = KeyOrder.BYTES.endOfAscendingRun(write.rows, start, to);
            writer.update(tree, write.rows, start, end, updater);
        }
        WRITERS.giveBack(writer);
    }

    boolean contains(RowList rows, int row) {
        TreeReader reader = READERS.borrow();
        long link = reader.find(tree, rows.array(), rows.keyOffset(row), rows.keyLength(row), null);
        READERS.giveBack(reader);
        return link != Link.NONE;
    }

    /** Hands over, for each key, a list of just the row that it has in {@code data}, or of its removal. */
    void forEachRowIn(PartitionData data, Consumer<RowList> action) {
        IndexAccess finder = data.index.newAccess();
        RowBuffer row = new RowBuffer();
        for (KeyReader reader = new KeyReader(tree); reader.next(); ) {
            RowList keys = reader.keys();
            for (int key = 0; key < keys.size(); key++) {
                long link = finder.find(data.index, keys.array(), keys.keyOffset(key), keys.keyLength(key), null);
                row.clear();
                if (!data.reader.read(link, row)) {
                    row.addRemoval(keys, key);
                }
                action.accept(row);
            }
        }
    }

    void release() {
        tree.abandon();
        owner.releaseAll();
    }

    long verify() {
        long pages = tree.verify((key, link) -> {});
        owner.verify(pages);
        return pages;
    }
}
