package dev.shardleaf.internal.transfer;

import dev.shardleaf.StorageException;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.btree.internal.TreeReader;
import dev.shardleaf.btree.internal.TreeWriter;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.KeyReader;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The keys that the host wrote or removed in a copy while it was being received, in a tree of their own. Its callers have the
 * partition's turn, or keep its writers out.
 *
 * <p>The supply never changes their rows, but it does tell whether the source has them, which each entry notes. For the source
 * may evict such a row or let it expire, and that is no write which the host could send.
 */
final class LocalKeys {
    private static final ScratchPool<TreeWriter> WRITERS = new ScratchPool<>(TreeWriter::new);
    private static final ScratchPool<TreeReader> READERS = new ScratchPool<>(TreeReader::new);

    // What an entry holds in place of a link.
    private static final long AT_SOURCE = 1;
    private static final long NOT_AT_SOURCE = 2;

    private record Entries(PageOwner owner, Tree tree) {}

    private final RawTable table;

    /** Null until the host writes, which in most partitions it never does. */
    private volatile @Nullable Entries entries;

    private volatile @Nullable RuntimeException failure;

    LocalKeys(RawTable table) {
        this.table = table;
    }

    /** Returns whether the host has yet to write. Any thread may ask. */
    boolean isEmpty() {
        return entries == null;
    }

    /**
     * Adds the keys that a write of the host's applied, out of a range of its rows. A row that a new key had was the source's.
     * The write has happened, so if a key cannot be added it is the transfer that fails, in {@link #checkComplete}.
     */
    void addApplied(RowList keys, int from, int to, IntPredicate applied, IntPredicate hadRow) {
        try {
            if (entries == null) {
                PageOwner owner = new PageOwner(table.pool(), PageHeader.STAGE);
                entries = new Entries(owner, new Tree(owner));
            }
            update(
                    keys,
                    from,
                    to,
                    (row, mark) -> mark == Link.NONE && applied.test(row) ? markOf(hadRow.test(row)) : mark);
        } catch (OutOfPagesException e) {
            failure = table.full(e);
        } catch (StorageException e) { // An eviction could not be logged.
            failure = e;
        }
    }

    /** Throws if a key that the host wrote is missing here. Any thread may ask. */
    void checkComplete() {
        RuntimeException cause = failure;
        if (cause != null) {
            throw cause;
        }
    }

    /** Notes what the source's puts and removals, in their order, say of these keys, applied or not. It needs no page. */
    void noteSupplied(RowList rows, int from, int to) {
        if (!isEmpty()) {
            update(rows, from, to, (row, mark) -> mark == Link.NONE ? mark : markOf(!rows.isRemoval(row)));
        }
    }

    /** Notes that the source has none of the keys. */
    void noteCleared() {
        forEachSlice(keys -> noteSupplied(keys, 0, keys.size()));
    }

    boolean contains(RowList rows, int row) {
        return find(rows, row) != Link.NONE;
    }

    boolean containsAll(RowList rows, int from, int to) {
        for (int row = from; row < to; row++) {
            if (!contains(rows, row)) {
                return false;
            }
        }
        return true;
    }

    /** Hands over, for each key, a list of just the row that it has in {@code data}, or of its removal. */
    void forEachRowIn(PartitionData data, Consumer<RowList> action) {
        forEachSlice(keys -> {
            RowFinder finder = new RowFinder(data);
            RowBuffer row = new RowBuffer();
            for (int key = 0; key < keys.size(); key++) {
                row.clear();
                finder.read(keys, key, row);
                action.accept(row);
            }
        });
    }

    /** Like {@link #forEachRowIn}, for the rows that the source lacks, and may have removed by itself. */
    void forEachLapsedRowIn(PartitionData data, Consumer<RowList> action) {
        forEachRowIn(data, row -> {
            boolean mayLapse = !row.isRemoval(0) && (table.evicts() || row.deadline(0) != RowFormat.NEVER);
            if (mayLapse && find(row, 0) != AT_SOURCE) {
                action.accept(row);
            }
        });
    }

    void release() {
        Entries held = entries;
        if (held != null) {
            held.tree().abandon();
            held.owner().releaseAll();
        }
    }

    /** Returns the number of pages. No writer may be at work. */
    long verify() {
        Entries held = entries;
        if (held == null) {
            return 0;
        }
        long pages = held.tree().verify((key, link) -> {});
        held.owner().verify(pages);
        return pages;
    }

    private static long markOf(boolean atSource) {
        return atSource ? AT_SOURCE : NOT_AT_SOURCE;
    }

    private Tree tree() {
        return Objects.requireNonNull(entries).tree();
    }

    private void forEachSlice(Consumer<RowList> action) {
        if (!isEmpty()) {
            KeyReader.forEachSlice(tree(), action);
        }
    }

    private long find(RowList rows, int row) {
        if (isEmpty()) {
            return Link.NONE;
        }
        TreeReader reader = READERS.borrow();
        long mark = reader.find(tree(), rows.array(), rows.keyOffset(row), rows.keyLength(row), null);
        READERS.giveBack(reader);
        return mark;
    }

    private void update(RowList rows, int from, int to, EntryUpdater marker) {
        TreeWriter writer = WRITERS.borrow();
        for (int start = from, end; start < to; start = end) { // A hash table's batch is in another order.
            end = KeyOrder.BYTES.endOfAscendingRun(rows, start, to);
            writer.update(tree(), rows, start, end, marker);
        }
        WRITERS.giveBack(writer);
    }
}
