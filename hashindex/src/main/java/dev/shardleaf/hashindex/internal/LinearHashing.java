package dev.shardleaf.hashindex.internal;

/**
 * The arithmetic of linear hashing. A bucket of depth d holds the keys whose hashes end in the d bits of its number.
 * Ranks are those bits reversed, so that is one range of ranks, which a split cuts in half. Five buckets:
 *
 * <pre>
 * rank:    0       1/8     1/4             1/2             3/4             1
 * bucket:  |   0   |   4   |       2       |       1       |       3       |
 * </pre>
 */
final class LinearHashing {
    /** Leaves each bucket enough ranks to tell its pages apart. Past this, buckets only get more pages. */
    static final int MAX_DEPTH = 24;

    static final int MAX = 1 << MAX_DEPTH;

    private LinearHashing() {}

    /** Returns the bucket of a rank, out of at least one. */
    static int of(long rank, int buckets) {
        int mask = (1 << greatestDepth(buckets)) - 1;
        int bucket = Integer.reverse((int) rank) & mask;
        return bucket < buckets ? bucket : bucket & (mask >>> 1);
    }

    static int depth(int bucket, int buckets) {
        int depth = greatestDepth(buckets);
        int half = (1 << depth) >>> 1;
        return (bucket | half) < buckets ? depth : depth - 1;
    }

    /** Returns the bucket that this one was split from. */
    static int parent(int bucket) {
        return bucket - Integer.highestOneBit(bucket);
    }

    static long firstRank(int bucket) {
        return Integer.toUnsignedLong(Integer.reverse(bucket));
    }

    static long endRank(int bucket, int depth) {
        return firstRank(bucket) + (Tag.END_RANK >>> depth);
    }

    /** Returns which of its bucket's pages a rank belongs to. They share the bucket's ranks evenly. */
    static int pageOf(long rank, int depth, int pages) {
        return (int) ((((rank << depth) & (Tag.END_RANK - 1)) * pages) >>> Integer.SIZE);
    }

    /** Returns the first rank of one of a bucket's pages or, for the page after the last, the bucket's end. */
    static long firstRankOfPage(int bucket, int depth, int pages, int page) {
        return firstRank(bucket) + (page * (Tag.END_RANK >>> depth) + pages - 1) / pages;
    }

    private static int greatestDepth(int buckets) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(buckets - 1);
    }
}
