package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds and changes single entries, as a table's writer. Reusable, for one thread at a time. */
public final class HashEntries {
    private final Lookup lookup = new Lookup();
    private @Nullable Shrinker shrinker;

    /**
     * Returns the first link that {@code sameKey} accepts, of the entries that match a hash, or {@link Link#NONE}. It takes
     * no lock, so the caller must keep all writers out, compaction too.
     */
    public long find(HashTable table, long hash, LongPredicate sameKey) {
        start(table, hash);
        long link = lookup.next(table);
        while (link != Link.NONE && !sameKey.test(link)) {
            link = lookup.next(table);
        }
        return link;
    }

    /** Gives an entry another link, or removes it for {@link Link#NONE}. Returns whether it was there. It needs no page. */
    public boolean replace(HashTable table, long hash, long oldLink, long newLink) {
        table.lock.lock();
        try {
            if (!seekLink(table, hash, oldLink)) {
                return false;
            }
            change(table, newLink);
            if (newLink == Link.NONE) {
                shrink(table);
            }
            return true;
        } finally {
            table.lock.unlock();
        }
    }

    /** Implements {@link IndexCompactor#tryRelink}. The lock is reentrant, so the table's writer can compact when it runs out of pages. */
    boolean tryRelink(HashTable table, long hash, long link, LongUnaryOperator move) {
        if (!table.lock.tryLock()) {
            return false;
        }
        try {
            if (link == table.linkBeingDecided || !seekLink(table, hash, link)) {
                return false;
            }
            Latch.lock(lookup.primary());
            try {
                table.slots.setLink(lookup.page(), lookup.entry(), move.applyAsLong(link));
            } finally {
                Latch.unlock(lookup.primary());
            }
            return true;
        } finally {
            table.lock.unlock();
        }
    }

    // The rest is for a caller who holds the lock.

    /** Starts to load the slot of a hash. */
    void start(HashTable table, long hash) {
        lookup.openLocked(table, Tag.of(hash));
    }

    /** Goes on to the entry of the key with that hash, and returns its link or {@link Link#NONE}. */
    long seek(HashTable table, RowList keys, int row) {
        return lookup.nextWithKey(table, keys.array(), keys.keyOffset(row), keys.keyLength(row));
    }

    /** Gives the entry that was sought another link, or removes it. */
    void change(HashTable table, long link) {
        Latch.lock(lookup.primary());
        if (link == Link.NONE) {
            table.slots.remove(lookup.page(), lookup.tag(), lookup.entry());
            table.addToSize(-1);
        } else {
            table.slots.setLink(lookup.page(), lookup.entry(), link);
        }
        Latch.unlock(lookup.primary());
        table.pageWrites++;
    }

    /** Frees the pages that removing the entry has made spare. */
    void shrink(HashTable table) {
        if (shrinker == null) {
            shrinker = new Shrinker();
        }
        shrinker.afterRemoval(table, Tag.rank(lookup.tag()), BucketPage.count(lookup.page()));
    }

    /** Inserts an entry for an absent key, and returns false if its chain has no room. */
    static boolean tryInsert(HashTable table, long tag, long link) {
        long primary = table.primaryOf(Tag.rank(tag));
        for (long page = primary; page != 0; page = table.next(page)) {
            if (BucketPage.count(page) < table.slots.limit()) {
                Latch.lock(primary);
                table.slots.insert(page, tag, link);
                Latch.unlock(primary);
                table.addToSize(1);
                table.pageWrites++;
                return true;
            }
        }
        return false;
    }

    /** Inserts an entry for an absent key into an overflow page of its own. */
    static void insertInNewPage(HashTable table, long tag, long link) {
        int pageId = table.owner.allocateLocked(PageHeader.BUCKET);
        long page = table.pool.address(pageId);
        long primary = table.primaryOf(Tag.rank(tag));
        BucketPage.cover(page, 0, 0);
        table.slots.format(page);
        BucketPage.setNext(page, BucketPage.next(primary));
        Latch.unlock(page);
        Latch.lock(primary);
        BucketPage.setNext(primary, pageId);
        Latch.unlock(primary);
        tryInsert(table, tag, link);
    }

    private boolean seekLink(HashTable table, long hash, long wanted) {
        start(table, hash);
        long link = lookup.next(table);
        while (link != Link.NONE && link != wanted) {
            link = lookup.next(table);
        }
        return link != Link.NONE;
    }
}
