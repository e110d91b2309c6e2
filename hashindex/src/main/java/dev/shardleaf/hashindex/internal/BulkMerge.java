package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.hashindex.internal.BucketBuilder.Content;
import java.util.stream.Stream;

/**
 * Adds sorted entries to a table. It sizes the table once, and then splits and merges in one pass: a bucket that splits
 * is written straight to the buckets that it ends up as, however many, together with their new entries. Any other
 * bucket takes its entries in place if they fit, and is rewritten with more pages if not. So each page is written once,
 * and buckets that neither split nor get an entry are not read.
 *
 * <p>A dry run comes first, to count the pages that it needs. Once it has those, it cannot fail.
 */
public final class BulkMerge {
    /** The most overdue bucket splits that one write catches up on, so that none pauses for long. */
    private static final int OVERDUE_SPLITS = 2;

    private final BucketBuilder builder = new BucketBuilder();

    /** One for each depth of splitting, allocated beforehand so that a commit cannot run out of Java heap. */
    private final Content[] contents =
            Stream.generate(Content::new).limit(LinearHashing.MAX_DEPTH + 1).toArray(Content[]::new);

    private NewEntries added = Inserts.NONE;
    private int oldBuckets;
    private int newBuckets;
    private boolean rehearsing;
    private long pagesTaken;
    private long mostPagesTaken;

    @SuppressWarnings("NullAway.Init") // Set by the plan.
    private HashTable table;

    BulkMerge() {}

    /**
     * Gets every page that the merge needs. Neither the table nor the entries may change until it is committed or
     * cancelled, which any thread may do.
     *
     * @throws OutOfPagesException if the pages are not there; nothing has then changed
     */
    public static BulkMerge prepare(HashTable table, NewEntries added) {
        BulkMerge merge = new BulkMerge();
        table.lock.lock();
        try {
            merge.plan(table, added);
        } finally {
            table.lock.unlock();
        }
        return merge;
    }

    public void commit() {
        table.lock.lock();
        try {
            table.directory.setBuckets(newBuckets);
            pass(false);
            table.addToSize(added.size());
            builder.freeSpares(table);
        } finally {
            table.lock.unlock();
        }
    }

    public void cancel() {
        table.lock.lock();
        try {
            builder.freeSpares(table);
        } finally {
            table.lock.unlock();
        }
    }

    /** Like {@link #prepare}, for a caller who holds the lock. */
    void plan(HashTable target, NewEntries entries) {
        table = target;
        added = entries;
        checkSorted();
        oldBuckets = table.directory.buckets();
        int due = Math.min(
                table.bucketsFor(table.size() + added.size()),
                oldBuckets + table.bucketsFor(added.size()) - 1 + OVERDUE_SPLITS);
        newBuckets = Math.max(oldBuckets, Math.max(due, table.bucketsFor(table.reservedKeys)));
        pagesTaken = 0;
        mostPagesTaken = 0;
        pass(true);
        try {
            table.directory.makeRoom(newBuckets);
            for (long page = 0; page < mostPagesTaken; page++) {
                builder.allocateSpare(table);
            }
        } catch (Throwable e) {
            cancel();
            throw e;
        }
    }

    private void checkSorted() {
        long previous = 0;
        for (int i = 0; i < added.size(); i++) {
            long rank = rank(i);
            if (rank < previous) {
                throw new IllegalArgumentException("New entry " + i + " is out of order. Sort by the table's order.");
            }
            previous = rank;
        }
    }

    /** Writes the buckets that split, and then the others that get entries. It is too long to inline, on purpose. */
    private void pass(boolean rehearsal) {
        assert oldBuckets <= newBuckets : newBuckets;
        rehearsing = rehearsal;
        if (newBuckets == 1 && table.directory.pages(0) == 0) {
            if (added.size() > 0 || table.reservedKeys > 0) {
                rewrite(0, 0, 0, added.size());
            }
            return;
        }
        // Each bucket that splits is met by its first new child, whose number is less than four times the old count.
        for (int child = oldBuckets; child < Math.min(newBuckets, 4 * oldBuckets); child++) {
            int bucket = LinearHashing.parent(child);
            if (bucket < oldBuckets && child == firstNewChild(bucket)) {
                int depth = LinearHashing.depth(bucket, oldBuckets);
                int from = search(0, added.size(), LinearHashing.firstRank(bucket));
                rewrite(bucket, depth, from, search(from, added.size(), LinearHashing.endRank(bucket, depth)));
            }
        }
        for (int from = 0, to; from < added.size(); from = to) {
            int bucket = LinearHashing.of(rank(from), oldBuckets);
            int depth = LinearHashing.depth(bucket, oldBuckets);
            to = search(from, added.size(), LinearHashing.endRank(bucket, depth));
            if (bucket + (1 << depth) < newBuckets) {
                continue; // It has split, above.
            }
            if (!fitInPlace(from, to)) {
                rewrite(bucket, depth, from, to);
            } else if (!rehearsing) {
                for (int next = from; next < to; ) {
                    next = insertInPlace(next, to);
                }
            }
        }
    }

    private int firstNewChild(int bucket) {
        return bucket + (1 << LinearHashing.depth(bucket, oldBuckets));
    }

    private boolean fitInPlace(int from, int to) {
        for (int start = from, end; start < to; start = end) {
            long primary = table.primaryOf(rank(start));
            end = search(start, to, BucketPage.endRank(primary));
            int room = 0;
            for (long page = primary; page != 0; page = table.next(page)) {
                room += table.slots.limit() - BucketPage.count(page);
            }
            if (room < end - start) {
                return false;
            }
        }
        return true;
    }

    /** Inserts the entries of one page under one latch, and returns where they end. */
    private int insertInPlace(int from, int to) {
        long primary = table.primaryOf(rank(from));
        int end = search(from, to, BucketPage.endRank(primary));
        int next = from;
        Latch.lock(primary);
        for (long page = primary; next < end && page != 0; page = table.next(page)) {
            for (; next < end && BucketPage.count(page) < table.slots.limit(); next++) {
                table.slots.insert(page, Tag.of(added.hash(next)), added.link(next));
            }
            table.pageWrites++;
        }
        Latch.unlock(primary);
        return end;
    }

    private void rewrite(int bucket, int depth, int from, int to) {
        builder.gathered().clear();
        int oldPages = builder.gather(table, bucket);
        Content content = contents[0].set(0, builder.gathered().size(), added, from, to);
        int leastPages = firstNewChild(bucket) < newBuckets ? 1 : pagesAfterOverflow(bucket, content.size());
        int ownDepth = depth;
        for (; bucket + (1 << ownDepth) < newBuckets; ownDepth++) {
            splitOff(bucket, ownDepth, content);
        }
        if (!rehearsing) {
            builder.retire(table, bucket); // Last, because readers of the children come here until those are written.
        }
        pagesTaken -= oldPages;
        write(bucket, ownDepth, leastPages, content);
    }

    /** Writes the upper half of a bucket, as its child and all that splits from that. Leaves the lower half. */
    private void splitOff(int bucket, int depth, Content whole) {
        int child = bucket + (1 << depth);
        int oldCut = builder.gathered().partition(whole.oldFrom, whole.oldTo, LinearHashing.firstRank(child));
        int newCut = search(whole.newFrom, whole.newTo, LinearHashing.firstRank(child));
        Content upper = contents[depth + 1].set(oldCut, whole.oldTo, added, newCut, whole.newTo);
        int childDepth = depth + 1;
        for (; child + (1 << childDepth) < newBuckets; childDepth++) {
            splitOff(child, childDepth, upper);
        }
        write(child, childDepth, 1, upper);
        whole.oldTo = oldCut;
        whole.newTo = newCut;
    }

    /** A page may overflow by chance in a bucket that is nearly full. In one that is not, more pages would not help. */
    private int pagesAfterOverflow(int bucket, int entries) {
        int pages = table.directory.pages(bucket);
        boolean nearlyFull = pages > 0 && 3L * entries >= 2L * pages * table.slots.limit();
        return Math.min(BucketDirectory.MAX_PAGES_PER_BUCKET, nearlyFull ? pages + 1 : pages);
    }

    private void write(int bucket, int depth, int leastPages, Content content) {
        int pages = Math.max(leastPages, table.pagesFor(Math.max(content.size(), table.reservedKeys >>> depth)));
        if (rehearsing) {
            pagesTaken += builder.pagesNeeded(table, depth, pages, content);
            mostPagesTaken = Math.max(mostPagesTaken, pagesTaken);
        } else {
            builder.build(table, bucket, depth, pages, content);
        }
    }

    /** Returns the first of a range of new entries that has at least this rank. It gallops, since that is often near. */
    private int search(int from, int to, long rank) {
        int low = from;
        long step = 1;
        for (; step < to - low && rank((int) (low + step)) < rank; step *= 2) {
            low += (int) step;
        }
        int high = (int) Math.min(to, low + step);
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (rank(middle) < rank) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private long rank(int index) {
        return added.rank(index);
    }
}
