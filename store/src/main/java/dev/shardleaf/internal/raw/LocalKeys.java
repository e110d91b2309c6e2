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

/**
 * The keys that the host wrote or removed in a copy while it was being received, in a tree of their own.
 *
 * <p>The supply never changes their rows, but it does tell whether the source has them, which each entry notes. For the source
 * may evict such a row or let it expire, and that is no write which the host could send.
 */
final class LocalKeys {
    private static final ScratchPool<TreeWriter> WRITERS = new ScratchPool<>(TreeWriter::new);
    private static final ScratchPool<TreeReader> READERS = new ScratchPool<>(TreeReader::new);
    private static final long AT_SOURCE = 1;
    private static final long NOT_AT_SOURCE = 2;

    /** Says what a key's entry is to become. */
    private interface Marker extends EntryUpdater {
        @Override
        default void settle(int row, long previous, long decided, boolean applied) {}
    }

    private final PageOwner owner;
    private final Tree tree;

    LocalKeys(PagePool pool) {
        this.owner = new PageOwner(pool, PageHeader.STAGE);
        this.tree = new Tree(owner);
    }

    /** Adds the keys that a write applied, out of a range of its rows. A row that a new key had was the source's. */
    void addApplied(EntryWrite write, int from, int to) {
        update(
                write.rows,
                from,
                to,
                (row, mark) -> mark == Link.NONE && write.isApplied(row) ? markOf(write.foundRow(row)) : mark);
    }

    /** Notes what the source's puts and removals, in their order, say of these keys. It needs no page. */
    void noteSupplied(RowList rows, int from, int to) {
        update(rows, from, to, (row, mark) -> mark == Link.NONE ? mark : markOf(!rows.isRemoval(row)));
    }

    /** Notes that the source has none of the keys. */
    void noteCleared() {
        for (KeyReader reader = new KeyReader(tree); reader.next(); ) {
            noteSupplied(reader.keys(), 0, reader.keys().size());
        }
    }

    boolean contains(RowList rows, int row) {
        return find(rows, row) != Link.NONE;
    }

    boolean isAtSource(RowList rows, int row) {
        return find(rows, row) == AT_SOURCE;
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

    private static long markOf(boolean atSource) {
        return atSource ? AT_SOURCE : NOT_AT_SOURCE;
    }

    private long find(RowList rows, int row) {
        TreeReader reader = READERS.borrow();
        long mark = reader.find(tree, rows.array(), rows.keyOffset(row), rows.keyLength(row), null);
        READERS.giveBack(reader);
        return mark;
    }

    private void update(RowList rows, int from, int to, Marker marker) {
        TreeWriter writer = WRITERS.borrow();
        for (int start = from, end; start < to; start = end) { // A hash table's batch is in another order.
            end = KeyOrder.BYTES.endOfAscendingRun(rows, start, to);
            writer.update(tree, rows, start, end, marker);
        }
        WRITERS.giveBack(writer);
    }
}
