package dev.shardleaf.internal.stats;

import dev.shardleaf.PageKind;
import dev.shardleaf.PageMap;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.hashindex.internal.HashTable;

/** A {@link PageMap.Region}. Nested in the survey, which is a record, it would crash JDK 17's javadoc. */
@SuppressWarnings("EnumOrdinal")
public final class RegionTally implements PageMap.Region {
    private static final int KINDS = PageKind.values().length;

    private final int pages;
    private final int[] pagesByKind = new int[KINDS];
    private final double[] fillSums = new double[KINDS];

    RegionTally(int pages) {
        this.pages = pages;
    }

    @Override
    public int pages() {
        return pages;
    }

    @Override
    public int pages(PageKind kind) {
        return pagesByKind[kind.ordinal()];
    }

    @Override
    public double fill(PageKind kind) {
        return fillSums[kind.ordinal()] / Math.max(1, pages(kind));
    }

    void read(PagePool pool, int firstId, int count) {
        pool.readGate().enter();
        try {
            for (int pageId = firstId; pageId < firstId + count; pageId++) {
                PageKind kind = pool.exists(pageId) ? PageKinds.of(PageHeader.countedKind(pool.address(pageId))) : null;
                if (kind != null) {
                    pagesByKind[kind.ordinal()]++;
                    fillSums[kind.ordinal()] += fillOf(pool.address(pageId), pool.pageSize());
                }
            }
        } finally {
            pool.readGate().leave();
        }
    }

    private static double fillOf(long page, int pageBytes) {
        double fill = switch (PageHeader.kind(page)) {
            case PageHeader.DATA -> RowHeap.fillOf(page, pageBytes);
            case PageHeader.NODE -> Tree.fillOf(page, pageBytes);
            case PageHeader.BUCKET -> HashTable.fillOf(page, pageBytes);
            default -> 1;
        };
        return Math.max(0, Math.min(1, fill));
    }
}
