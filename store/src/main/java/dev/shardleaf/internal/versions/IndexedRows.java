package dev.shardleaf.internal.versions;

import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowReader;
import dev.shardleaf.hashindex.internal.HashTable;
import java.util.function.Predicate;

/** Rows and their index, on pages of their own. */
public class IndexedRows {
    public final PageOwner owner;
    public final RowHeap heap;
    public final RowReader reader;
    public final Index index;

    protected IndexedRows(PageOwner owner, double fillFactor, KeyOrder order) {
        this.owner = owner;
        this.heap = new RowHeap(owner, fillFactor);
        this.reader = heap.reader();
        this.index = order.isHashed() ? new HashTable(owner, reader, order) : new Tree(owner);
    }

    /** Frees every page. No writer may be at work. */
    final void freePages() {
        index.abandon();
        owner.releaseAll();
    }

    /**
     * Checks that entries and rows match one to one, and returns the number of pages. No writer may be at work.
     *
     * @param belongs is asked about each row, as the only one of a list
     */
    protected final long verifyPages(Predicate<RowList> belongs) {
        RowHeap.Census census = heap.verify();
        RowBuffer row = new RowBuffer();
        long pages = census.pages()
                + index.verify((key, link) -> {
                    row.clear();
                    Damage.check(reader.read(link, row), "an entry links to no row", link);
                    Damage.check(
                            row.compareKey(0, key, 0, key.length) == 0, "an entry links to another key's row", link);
                    Damage.check(belongs.test(row), "a row is in the wrong partition", link);
                });
        Damage.check(census.rows() == index.size(), "rows that have no entry", census.rows() - index.size());
        owner.verify(pages);
        return pages;
    }
}
