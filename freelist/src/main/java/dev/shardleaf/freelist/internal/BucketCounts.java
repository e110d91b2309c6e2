package dev.shardleaf.freelist.internal;

import java.util.SortedMap;
import java.util.TreeMap;

/** The pages in each bucket, summed over heaps. For one thread. */
public final class BucketCounts {
    private final long[] pages = new long[Long.SIZE];

    public void add(RowHeap heap) {
        heap.placement.buckets.addPagesByBucket(pages);
    }

    /** Returns the counts by the least room that a page in the bucket has. */
    public SortedMap<Integer, Long> byLeastRoom(int pageBytes) {
        SortedMap<Integer, Long> counts = new TreeMap<>();
        for (int bucket = 0; bucket < pages.length; bucket++) {
            counts.merge(
                    FreeSpaceBuckets.leastRoomIn(bucket, Integer.numberOfTrailingZeros(pageBytes)),
                    pages[bucket],
                    Long::sum);
        }
        return counts;
    }
}
