package dev.shardleaf.internal.stats;

import dev.shardleaf.PageKind;
import dev.shardleaf.PageMap;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.core.internal.PageHeader;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.hashindex.internal.HashTable;
import java.util.ArrayList;
import java.util.List;

/**
 * A {@link PageMap}, made by reading the header of every page. It neither takes nor validates a latch: a page that is being
 * written may be counted wrongly, which a picture can bear.
 */
public record PageSurvey(long pages, int pagesPerRegion, List<PageMap.Region> regions) implements PageMap {
    private static final int MAX_REGIONS = 1 << 20;

    /** How many pages are read in one pass of the gate, so that whoever shuts it does not wait for the whole walk. */
    private static final int PAGES_PER_STEP = 4096;

    public static PageMap of(PagePool pool, int maxRegions) {
        if (maxRegions < 1 || maxRegions > MAX_REGIONS) {
            throw new IllegalArgumentException(
                    "maxRegions is %d. Use a number from 1 to %d.".formatted(maxRegions, MAX_REGIONS));
        }
        pool.readGate().checkNotClosed();
        int pages = pool.highestTakenId();
        int pagesPerRegion = Math.max(1, (pages + maxRegions - 1) / maxRegions);
        List<PageMap.Region> regions = new ArrayList<>();
        for (int before = 0; before < pages; before += pagesPerRegion) {
            Tally region = new Tally(Math.min(pagesPerRegion, pages - before));
            for (int done = 0; done < region.pages; done += PAGES_PER_STEP) {
                region.read(pool, before + done + 1, Math.min(PAGES_PER_STEP, region.pages - done));
            }
            regions.add(region);
        }
        return new PageSurvey(pages, pagesPerRegion, List.copyOf(regions));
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

    /** A {@link PageMap.Region}. */
    @SuppressWarnings("EnumOrdinal")
    public static final class Tally implements PageMap.Region {
        private static final int KINDS = PageKind.values().length;

        private final int pages;
        private final int[] pagesByKind = new int[KINDS];
        private final double[] fillSums = new double[KINDS];

        private Tally(int pages) {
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

        private void read(PagePool pool, int firstId, int count) {
            pool.readGate().enter();
            try {
                for (int pageId = firstId; pageId < firstId + count; pageId++) {
                    PageKind kind =
                            pool.exists(pageId) ? PageKinds.of(PageHeader.countedKind(pool.address(pageId))) : null;
                    if (kind != null) {
                        pagesByKind[kind.ordinal()]++;
                        fillSums[kind.ordinal()] += fillOf(pool.address(pageId), pool.pageSize());
                    }
                }
            } finally {
                pool.readGate().leave();
            }
        }
    }
}
