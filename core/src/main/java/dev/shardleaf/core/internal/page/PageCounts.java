package dev.shardleaf.core.internal.page;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;

/** How many pages of a pool are in use, over all its owners. Thread-safe, and exact while no one writes. */
final class PageCounts {
    private final LongAdder evictable = new LongAdder();
    private final LongAdder unevictable = new LongAdder();
    private final LongAdder[] byKind = new LongAdder[PageHeader.KINDS];

    PageCounts() {
        Arrays.setAll(byKind, kind -> new LongAdder());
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

    private LongAdder side(boolean isEvictable) {
        return isEvictable ? evictable : unevictable;
    }
}
