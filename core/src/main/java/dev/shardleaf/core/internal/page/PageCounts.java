package dev.shardleaf.core.internal.page;

import dev.shardleaf.core.internal.sync.Tally;
import java.util.Arrays;

/** How many pages of a pool are in use, over all its owners. Thread-safe, and exact while no one writes. */
final class PageCounts {
    private final Tally evictable = new Tally();
    private final Tally unevictable = new Tally();
    private final Tally[] byKind = new Tally[PageHeader.KINDS];

    PageCounts() {
        Arrays.setAll(byKind, kind -> new Tally());
    }

    void add(int countedKind, boolean isEvictable, int pages) {
        byKind[countedKind].add(pages);
        side(isEvictable).add(pages);
    }

    /** Moves pages to this side from the other. */
    void changeSides(boolean isEvictable, int pages) {
        side(!isEvictable).add(-pages);
        side(isEvictable).add(pages);
    }

    long inUse() {
        return evictable.sum() + unevictable.sum();
    }

    long unevictable() {
        return unevictable.sum();
    }

    long[] byKind() {
        long[] pages = new long[byKind.length];
        Arrays.setAll(
                pages, kind -> Math.max(0, byKind[kind].sum())); // A racing sum can see a free without its allocation.
        return pages;
    }

    private Tally side(boolean isEvictable) {
        return isEvictable ? evictable : unevictable;
    }
}
