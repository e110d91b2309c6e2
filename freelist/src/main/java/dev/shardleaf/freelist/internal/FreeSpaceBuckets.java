package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.page.PagePool;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Data pages grouped by their room, in 64 lists that run through the page headers, with a bitmap of the lists that are
 * not empty. Buckets are a 1,024th of a page wide at first and then an eighth of their lower bound, so small rows
 * find small holes.
 *
 * <p>Every data page is in one of three states: <i>filed</i> in a bucket, open for single inserts (see {@link OpenPages}), or <i>taken</i> by one
 * writer until that writer files it. A bucket is a
 * hint; the locked page has the true room. The buckets are also the map of a heap's garbage, from which compaction takes
 * the worst pages first.
 */
final class FreeSpaceBuckets {
    private static final int TAKEN = Long.SIZE;
    private static final int FIRST_OPEN = TAKEN + 1;
    private static final int STEPS_PER_PAGE_BITS = 10;
    private static final int BUCKETS_PER_DOUBLING_BITS = 3;

    private final PagePool pool;
    private final int pageShift;
    private final int[] firstPageIds = new int[Long.SIZE];
    private final int[] pagesByBucket = new int[Long.SIZE];
    private long nonEmpty;

    // Changed under the monitor, and read without it as hints.
    private long roomBytes;
    private int pages;
    private boolean compacted;
    private int refilings;

    FreeSpaceBuckets(PagePool pool) {
        this.pool = pool;
        this.pageShift = Integer.numberOfTrailingZeros(pool.pageSize());
    }

    static void markOpen(long page, int stripe) {
        DataPage.setBucket(page, FIRST_OPEN + stripe);
    }

    static boolean isOpen(long page) {
        return stripeOf(page) >= 0;
    }

    static int stripeOf(long page) {
        return DataPage.bucket(page) - FIRST_OPEN;
    }

    static void markTaken(long page) {
        DataPage.setBucket(page, TAKEN);
    }

    /**
     * Takes one of the fullest pages that have room for the record, if any does. Pages in the record's own bucket may
     * or may not, so up to {@code candidates} of them are looked at.
     */
    synchronized int takeFullest(int recordBytes, int candidates) {
        int bucket = bucketFor(recordBytes);
        int pageId = firstPageIds[bucket];
        for (int left = candidates; pageId != NO_PAGE && DataPage.room(pool.address(pageId)) < recordBytes; ) {
            pageId = --left == 0 ? NO_PAGE : DataPage.next(pool.address(pageId));
        }
        long roomier = nonEmpty & (-2L << bucket);
        if (pageId == NO_PAGE && roomier != 0) {
            pageId = firstPageIds[Long.numberOfTrailingZeros(roomier)];
        }
        if (pageId != NO_PAGE) {
            unlink(pool.address(pageId));
        }
        return pageId;
    }

    /** Takes one of the pages with the most room, if any has some. */
    synchronized int takeEmptiest() {
        long withRoom = nonEmpty & -2L;
        int pageId = withRoom == 0 ? NO_PAGE : firstPageIds[Long.SIZE - 1 - Long.numberOfLeadingZeros(withRoom)];
        if (pageId != NO_PAGE) {
            unlink(pool.address(pageId));
        }
        return pageId;
    }

    /** Takes a page of this heap that the caller has locked, unless it is open or taken. */
    synchronized boolean takeIfFiled(long page) {
        boolean filed = DataPage.bucket(page) < TAKEN;
        if (filed) {
            unlink(page);
        }
        return filed;
    }

    /** Returns the room in all filed pages, each rounded down to its bucket's lower bound. */
    long roomBytes() {
        return roomBytes;
    }

    int pages() {
        return pages;
    }

    synchronized void addPagesByBucket(long[] totals) {
        for (long left = nonEmpty; left != 0; left &= left - 1) {
            int bucket = Long.numberOfTrailingZeros(left);
            totals[bucket] += pagesByBucket[bucket];
        }
    }

    /** Returns whether compaction has done all that it can, and no page has changed buckets since. */
    boolean isCompacted() {
        return compacted;
    }

    /** Returns a number that changes whenever a removal or an update may have made garbage. */
    synchronized int refilings() {
        return refilings;
    }

    /** Marks the heap as compacted, unless it has gained garbage since compaction began. */
    synchronized void markCompacted(int refilingsBefore) {
        compacted = refilings == refilingsBefore;
    }

    /** Gives back a taken page, which the caller has locked. */
    synchronized void file(int pageId) {
        long page = pool.address(pageId);
        int bucket = bucketFor(DataPage.room(page));
        int nextId = firstPageIds[bucket];
        DataPage.setBucket(page, bucket);
        DataPage.setPrevious(page, NO_PAGE);
        DataPage.setNext(page, nextId);
        if (nextId != NO_PAGE) {
            DataPage.setPrevious(pool.address(nextId), pageId);
        }
        firstPageIds[bucket] = pageId;
        nonEmpty |= 1L << bucket;
        roomBytes += leastRoomIn(bucket);
        pagesByBucket[bucket]++;
        pages++;
        compacted = false;
    }

    /**
     * Moves a locked page whose room has changed to its new bucket, unless a writer has taken it. Returns true if it is
     * empty and now the caller's to free.
     */
    boolean refile(int pageId) {
        long page = pool.address(pageId);
        boolean empty = DataPage.recordCount(page) == 0;
        if (!empty && DataPage.bucket(page) == bucketFor(DataPage.room(page))) {
            return false;
        }
        synchronized (this) {
            refilings++;
            if (DataPage.bucket(page) == TAKEN) {
                return false;
            }
            unlink(page);
            if (!empty) {
                file(pageId);
            }
            return empty;
        }
    }

    /** Checks the lists, and passes each page to {@code verifyPage} before following its link. */
    synchronized void verify(IntConsumer verifyPage) {
        long uncountedBytes = roomBytes;
        for (int bucket = 0; bucket < firstPageIds.length; bucket++) {
            int pageId = firstPageIds[bucket];
            Damage.check((pageId != NO_PAGE) == ((nonEmpty >>> bucket & 1) != 0), "the bitmap is wrong at", bucket);
            int uncountedPages = pagesByBucket[bucket];
            for (int previousId = NO_PAGE; pageId != NO_PAGE; uncountedPages--) {
                verifyPage.accept(pageId);
                long page = pool.address(pageId);
                boolean filedRight = DataPage.bucket(page) == bucket && bucketFor(DataPage.room(page)) == bucket;
                Damage.check(filedRight, "a page is in the wrong bucket", pageId);
                Damage.check(DataPage.previous(page) == previousId, "a bucket's back link is wrong", pageId);
                previousId = pageId;
                pageId = DataPage.next(page);
                uncountedBytes -= leastRoomIn(bucket);
            }
            Damage.check(uncountedPages == 0, "the count of pages is wrong in bucket", bucket);
        }
        Damage.check(IntStream.of(pagesByBucket).sum() == pages, "the count of filed pages is wrong", pages);
        Damage.check(uncountedBytes == 0, "the count of garbage is off by", uncountedBytes);
    }

    private int bucketFor(int room) {
        int steps = (room << STEPS_PER_PAGE_BITS) >>> pageShift;
        int topBit = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(steps);
        int doublings = Math.max(0, topBit - BUCKETS_PER_DOUBLING_BITS);
        return (doublings << BUCKETS_PER_DOUBLING_BITS) + (steps >>> doublings);
    }

    private int leastRoomIn(int bucket) {
        return leastRoomIn(bucket, pageShift);
    }

    static int leastRoomIn(int bucket, int pageShift) {
        int doublings = Math.max(0, (bucket >>> BUCKETS_PER_DOUBLING_BITS) - 1);
        int steps = (bucket - (doublings << BUCKETS_PER_DOUBLING_BITS)) << doublings;
        return (steps << pageShift) >>> STEPS_PER_PAGE_BITS;
    }

    private void unlink(long page) {
        int bucket = DataPage.bucket(page);
        int previousId = DataPage.previous(page);
        int nextId = DataPage.next(page);
        if (previousId == NO_PAGE) {
            firstPageIds[bucket] = nextId;
        } else {
            DataPage.setNext(pool.address(previousId), nextId);
        }
        if (nextId != NO_PAGE) {
            DataPage.setPrevious(pool.address(nextId), previousId);
        } else if (previousId == NO_PAGE) {
            nonEmpty &= ~(1L << bucket);
        }
        roomBytes -= leastRoomIn(bucket);
        pagesByBucket[bucket]--;
        pages--;
        markTaken(page);
    }
}
