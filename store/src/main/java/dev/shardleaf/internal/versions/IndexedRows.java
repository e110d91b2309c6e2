package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowHeap;
import java.util.function.Predicate;

/** Rows and their index, on pages of their own. */
public interface IndexedRows {
    Index index();

    RowHeap heap();

    PageOwner owner();

    /** Frees every page. No writer may be at work. */
    void freePages();

    /**
     * Checks that entries and rows match one to one, and returns the number of pages. No writer may be at work.
     *
     * @param belongs is asked about each row, as the only one of a list
     */
    default long verifyPages(Predicate<RowList> belongs) {
        RowHeap.Census census = heap().verify();
        RowBuffer row = new RowBuffer();
        long pages = census.pages()
                + index().verify((key, link) -> {
                    row.clear();
                    Damage.check(heap().reader().read(link, row), "an entry links to no row", link);
                    Damage.check(
                            row.compareKey(0, key, 0, key.length) == 0, "an entry links to another key's row", link);
                    Damage.check(belongs.test(row), "a row is in the wrong partition", link);
                });
        Damage.check(census.rows() == index().size(), "rows that have no entry", census.rows() - index().size());
        owner().verify(pages);
        return pages;
    }
}
