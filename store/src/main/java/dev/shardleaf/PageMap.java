package dev.shardleaf;

import dev.shardleaf.internal.stats.PageSurvey;
import dev.shardleaf.internal.stats.RegionTally;
import java.util.List;

/**
 * A store's pages in the order of their addresses, up to the last in use, in regions of equal length. Immutable.
 *
 * @see Store#pageMap
 */
public sealed interface PageMap permits PageSurvey {
    /** Returns the number of pages that the map covers. */
    long pages();

    /** Returns the number of pages in each region. The last may have fewer. */
    int pagesPerRegion();

    /** Returns the regions. */
    List<Region> regions();

    /** Neighbouring pages. */
    sealed interface Region permits RegionTally {
        /** Returns the number of pages, free ones included. */
        int pages();

        /** Returns the number of pages of a kind. */
        int pages(PageKind kind);

        /**
         * Returns how full the pages of a kind are on average, from 0 to 1, or 0 if there are none. Pages of rows are
         * measured by their bytes in use, and index pages by their entries. {@code FRAGMENT} and {@code EVICTION}
         * pages, a hash index's directory and a bulk load's {@code STAGING} pages always count as full.
         */
        double fill(PageKind kind);
    }
}
