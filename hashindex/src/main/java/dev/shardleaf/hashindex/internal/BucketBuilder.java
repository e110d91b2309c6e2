package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import java.util.Arrays;

/**
 * Rewrites buckets, from a copy of their entries and with pages that it already has, so that nothing can fail half-way.
 * The caller holds the table's lock. Reusable, for one thread at a time.
 */
final class BucketBuilder {
    /** What goes into a bucket: a range of the entries that were {@linkplain #gather gathered}, and one of new entries. */
    static final class Content {
        int oldFrom;
        int oldTo;
        NewEntries added = Inserts.NONE;
        int newFrom;
        int newTo;

        Content set(int firstOld, int endOfOld, NewEntries entries, int firstNew, int endOfNew) {
            oldFrom = firstOld;
            oldTo = endOfOld;
            added = entries;
            newFrom = firstNew;
            newTo = endOfNew;
            return this;
        }

        int size() {
            return oldTo - oldFrom + newTo - newFrom;
        }
    }

    private final EntryList gathered = new EntryList();
    private final int[] counts = new int[BucketDirectory.MAX_PAGES_PER_BUCKET];
    private final int[] primaryIds = new int[BucketDirectory.MAX_PAGES_PER_BUCKET];
    private final long[] tails = new long[BucketDirectory.MAX_PAGES_PER_BUCKET];

    private byte[][] fills = new byte[BucketDirectory.MAX_PAGES_PER_BUCKET][0];

    /** Pages that are the table's and cover no rank, chained like overflow pages. */
    private int firstSpare = NO_PAGE;

    EntryList gathered() {
        return gathered;
    }

    /** Appends a bucket's entries to those gathered, and returns how many pages it has, with its overflow pages. */
    int gather(HashTable table, int bucket) {
        if (fills[0].length < table.slots.perPage()) { // Every build follows a gather, and must not fail.
            fills = new byte[BucketDirectory.MAX_PAGES_PER_BUCKET][table.slots.perPage()];
        }
        int total = 0;
        for (int i = 0, pages = table.directory.pages(bucket); i < pages; i++) {
            for (long page = table.pool.address(table.directory.pageId(bucket, i));
                    page != 0;
                    page = table.next(page)) {
                table.slots.copyEntries(page, 0, gathered);
                total++;
            }
        }
        return total;
    }

    /** Returns how many pages {@link #build} will take, with overflow pages. */
    int pagesNeeded(HashTable table, int depth, int pages, Content content) {
        Arrays.fill(counts, 0);
        for (int i = content.oldFrom; i < content.oldTo; i++) {
            counts[LinearHashing.pageOf(Tag.rank(gathered.tag(i)), depth, pages)]++;
        }
        for (int i = content.newFrom; i < content.newTo; i++) {
            counts[LinearHashing.pageOf(content.added.rank(i), depth, pages)]++;
        }
        int needed = pages;
        for (int page = 0; page < pages; page++) {
            needed += Math.max(0, counts[page] - 1) / table.slots.limit();
        }
        return needed;
    }

    void allocateSpare(HashTable table) {
        spareLocked(table, table.owner.allocateLocked(PageHeader.BUCKET));
    }

    /** Takes a bucket's pages out of use, and keeps them as spares for {@link #build}. Its readers wait until pages cover their ranks again. */
    void retire(HashTable table, int bucket) {
        for (int i = 0, pages = table.directory.pages(bucket); i < pages; i++) {
            for (int pageId = table.directory.pageId(bucket, i), nextId; pageId != NO_PAGE; pageId = nextId) {
                Latch.lock(table.pool.address(pageId));
                nextId = BucketPage.next(table.pool.address(pageId));
                spareLocked(table, pageId);
            }
        }
    }

    /** Writes a bucket to spare pages, and enters them in the directory. */
    void build(HashTable table, int bucket, int depth, int pages, Content content) {
        for (int i = 0; i < pages; i++) {
            primaryIds[i] = takeSpareLocked(table);
            startTail(table, i, primaryIds[i]);
            BucketPage.cover(
                    tails[i],
                    LinearHashing.firstRankOfPage(bucket, depth, pages, i),
                    LinearHashing.firstRankOfPage(bucket, depth, pages, i + 1));
        }
        for (int i = content.oldFrom; i < content.oldTo; i++) {
            add(table, depth, pages, gathered.tag(i), gathered.link(i));
        }
        for (int i = content.newFrom; i < content.newTo; i++) {
            add(table, depth, pages, Tag.of(content.added.hash(i)), content.added.link(i));
        }
        for (int i = 0; i < pages; i++) {
            BucketPage.setCount(tails[i], counts[i]);
            table.directory.setPageId(bucket, i, primaryIds[i]);
        }
        table.directory.setShape(bucket, depth, pages);
        for (int i = 0; i < pages; i++) {
            Latch.unlock(table.pool.address(primaryIds[i]));
        }
    }

    /** Frees the spare pages, and returns how many there were. */
    int freeSpares(HashTable table) {
        int freed = 0;
        for (; firstSpare != NO_PAGE; freed++) {
            int pageId = firstSpare;
            firstSpare = BucketPage.next(table.pool.address(pageId));
            table.owner.free(pageId);
        }
        return freed;
    }

    private void add(HashTable table, int depth, int pages, long tag, long link) {
        int page = LinearHashing.pageOf(Tag.rank(tag), depth, pages);
        if (counts[page] == table.slots.limit()) {
            int overflowId = takeSpareLocked(table);
            BucketPage.setCount(tails[page], counts[page]);
            BucketPage.setNext(tails[page], overflowId);
            startTail(table, page, overflowId);
            Latch.unlock(tails[page]);
        }
        counts[page]++;
        table.slots.append(tails[page], fills[page], tag, link);
    }

    private void startTail(HashTable table, int page, int pageId) {
        tails[page] = table.pool.address(pageId);
        counts[page] = 0;
        Arrays.fill(fills[page], (byte) 0);
    }

    private void spareLocked(HashTable table, int pageId) {
        long page = table.pool.address(pageId);
        BucketPage.cover(page, 0, 0);
        BucketPage.setNext(page, firstSpare);
        Latch.unlock(page);
        firstSpare = pageId;
    }

    private int takeSpareLocked(HashTable table) {
        int pageId = firstSpare;
        Damage.check(pageId != NO_PAGE, "a hash index changed between the plan of a merge and its commit", pageId);
        long page = table.pool.address(pageId);
        firstSpare = BucketPage.next(page);
        Latch.lock(page);
        table.slots.format(page);
        table.pageWrites++;
        return pageId;
    }
}
