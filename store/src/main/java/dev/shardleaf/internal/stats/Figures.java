package dev.shardleaf.internal.stats;

import dev.shardleaf.PageKind;
import dev.shardleaf.Stats;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.meters.Meters;
import java.util.Arrays;
import java.util.Map;

/** What the figures of a store and of a table share. */
public abstract sealed class Figures implements Stats permits StoreFigures, TableFigures {
    final int pageBytes;

    private final long usedPages;
    private final Map<PageKind, Long> pages;
    private final Meters.Reading counts;

    Figures(int pageBytes, long[] pagesByHeaderKind, Meters.Reading counts) {
        this.pageBytes = pageBytes;
        this.usedPages = Arrays.stream(pagesByHeaderKind).sum();
        this.pages = PageKinds.count(pagesByHeaderKind);
        this.counts = counts;
    }

    @Override
    public long usedBytes() {
        return usedPages * pageBytes;
    }

    @Override
    public final Map<PageKind, Long> pages() {
        return pages;
    }

    @Override
    public final long hits() {
        return counts.of(Count.HITS);
    }

    @Override
    public final long misses() {
        return counts.of(Count.MISSES);
    }

    @Override
    public final long expirations() {
        return counts.of(Count.EXPIRATIONS);
    }

    @Override
    public final long evictions() {
        return counts.of(Count.EVICTIONS);
    }

    @Override
    public final long rowsReceived() {
        return counts.of(Count.ROWS_RECEIVED);
    }

    @Override
    public final long rowsRolledBack() {
        return counts.of(Count.ROWS_ROLLED_BACK);
    }
}
