package dev.shardleaf.internal.stats;

import dev.shardleaf.PageMap;
import dev.shardleaf.core.internal.page.PagePool;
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
            RegionTally region = new RegionTally(Math.min(pagesPerRegion, pages - before));
            for (int done = 0; done < region.pages(); done += PAGES_PER_STEP) {
                region.read(pool, before + done + 1, Math.min(PAGES_PER_STEP, region.pages() - done));
            }
            regions.add(region);
        }
        return new PageSurvey(pages, pagesPerRegion, List.copyOf(regions));
    }
}
