package dev.shardleaf.hashindex.internal;

import java.util.Arrays;

/**
 * Says which pages each bucket has. It is on the heap, where it takes 64 bytes for a thousand keys and stays in the processor's cache. In pages
 * of its own, it would cost each lookup one more miss.
 *
 * <pre>
 * a bucket's record:  | depth, pages | 15 page ids |
 * </pre>
 *
 * It changes under the table's lock and no latch. To readers it is only a hint: whatever they read here, however stale, leads to some page of
 * the pool, and that page says whether it is the right one.
 */
final class BucketDirectory {
    static final int MAX_PAGES_PER_BUCKET = 15;

    /** What {@link #pageIdOf} returns if the index is empty. */
    static final int EMPTY = -1;

    private static final int RECORD_INTS = 1 + MAX_PAGES_PER_BUCKET;
    private static final int PAGES_BITS = 4;

    @SuppressWarnings("VolatileArrayField") // A stale element is only a wrong hint.
    private volatile int[] records = new int[RECORD_INTS];

    private volatile int buckets = 1;

    /** Returns the number of buckets. An empty index has one, with no page. */
    int buckets() {
        return buckets;
    }

    /** New buckets must have {@linkplain #makeRoom room}. Until one gets pages, its parent's stand in for them. */
    void setBuckets(int count) {
        buckets = count;
    }

    /** Returns the primary page for a rank, or {@link #EMPTY}. For a reader it may be any number that is not negative. */
    int pageIdOf(long rank) {
        int[] known = records;
        int bucket = LinearHashing.of(rank, Math.min(buckets, known.length / RECORD_INTS));
        int shape;
        while ((shape = known[bucket * RECORD_INTS]) == 0) {
            if (bucket == 0) {
                return EMPTY;
            }
            bucket = LinearHashing.parent(bucket);
        }
        return known[
                bucket * RECORD_INTS
                        + 1
                        + LinearHashing.pageOf(rank, shape >>> PAGES_BITS, shape & MAX_PAGES_PER_BUCKET)];
    }

    int pages(int bucket) {
        return records[bucket * RECORD_INTS] & MAX_PAGES_PER_BUCKET;
    }

    int depth(int bucket) {
        return records[bucket * RECORD_INTS] >>> PAGES_BITS;
    }

    int pageId(int bucket, int page) {
        return records[bucket * RECORD_INTS + 1 + page];
    }

    void setPageId(int bucket, int page, int pageId) {
        records[bucket * RECORD_INTS + 1 + page] = pageId;
    }

    void setShape(int bucket, int depth, int pages) {
        records[bucket * RECORD_INTS] = depth << PAGES_BITS | pages;
    }

    /** Makes room for the records of this many buckets. */
    void makeRoom(int bucketCount) {
        if (bucketCount > records.length / RECORD_INTS) {
            resizeFor(bucketCount);
        }
    }

    /** Lets go of the room for buckets that have gone, once that is most of it. */
    void trim() {
        if (buckets < records.length / RECORD_INTS / 4) {
            resizeFor(buckets);
        }
    }

    /** Makes readers find the index empty. It frees nothing. */
    void abandon() {
        setShape(0, 0, 0);
        setBuckets(1);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the table's lock.
    private void resizeFor(int bucketCount) {
        records = Arrays.copyOf(records, (bucketCount + bucketCount / 4) * RECORD_INTS);
    }
}
