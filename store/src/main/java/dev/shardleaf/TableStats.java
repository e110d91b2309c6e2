package dev.shardleaf;

import dev.shardleaf.internal.stats.TableFigures;
import java.util.Map;
import java.util.SortedMap;

/** A table's figures. Its pages are those of its partitions, whatever their states. */
public sealed interface TableStats extends Stats permits TableFigures {
    /**
     * Returns the rows in the readable partitions. Unlike {@link Table#size}, it includes expired ones that are yet to
     * be removed.
     */
    long rows();

    /** Returns the number of partitions, for every state. */
    Map<PartitionState, Integer> partitions();

    /**
     * Returns a histogram of the free space in data pages. Each key is a number of bytes, and its value is the number
     * of pages that have at least that much room for new rows, but less than the next key. Pages that writers are
     * currently filling are not counted. The keys may differ between versions.
     */
    SortedMap<Integer, Long> buckets();

    /**
     * Returns how full the pages in {@link #buckets} are, from 0 to 1, or 0 if there are none. It may be up to an
     * eighth of their room too high, and counts what a {@linkplain TableOptions#fillFactor(double) fill factor} keeps
     * free as full.
     */
    double fill();
}
