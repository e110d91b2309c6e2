package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.sync.Backoff;

/** A search for the entries with one tag, along the chain of its page. Reusable, for one thread at a time. */
final class Lookup {
    /** What {@link #next} returns if the page has changed. */
    static final long STALE = IndexProbes.UNKNOWN;

    /** The version of a page that cannot change, because we hold its latch or the table's lock. */
    private static final long HELD = -1;

    private long tag;
    private long primary;
    private long version;
    private long page;
    private int entry;

    /** Starts as the writer. */
    void openLocked(HashTable table, long newTag) {
        start(newTag, table.primaryOf(Tag.rank(newTag)), HELD);
        if (primary != 0) {
            table.slots.touch(primary, tag);
        }
    }

    /**
     * Starts as a reader, and returns false if the table is empty. After too many attempts it latches the page, so that
     * a busy writer cannot starve it. Call {@link #close} after.
     */
    boolean open(HashTable table, long newTag, int attempt) {
        for (int round = 0; ; round = Backoff.pause(round)) {
            int pageId = table.directory.pageIdOf(Tag.rank(newTag));
            if (pageId == BucketDirectory.EMPTY) {
                return false;
            }
            if (table.pool.exists(pageId)) {
                long hinted = table.pool.address(pageId);
                table.slots.touch(hinted, newTag);
                if (attempt < Latch.OPTIMISTIC_ATTEMPTS
                        ? openAt(table, newTag, hinted)
                        : latch(table, newTag, hinted)) {
                    return true;
                }
            }
        }
    }

    /** Starts as a reader at a page that may be any, and returns whether it seems to be the tag's. */
    boolean openAt(HashTable table, long newTag, long hinted) {
        start(newTag, hinted, Latch.awaitVersion(hinted));
        return isRightPage(table);
    }

    /** Ends what {@link #open} began. */
    void close() {
        if (version == HELD) {
            Latch.unlockUnchanged(primary);
        }
    }

    /** Returns the link of the next entry with the tag, {@link Link#NONE} or {@link #STALE}. It has been validated. */
    long next(HashTable table) {
        while (page != 0) {
            entry = table.slots.find(page, tag, entry);
            if (entry != Slots.NO_ENTRY) {
                long link = table.slots.link(page, entry);
                return validate() ? link : STALE;
            }
            if (!nextPage(table)) {
                return STALE;
            }
        }
        return Link.NONE;
    }

    /** Like {@link #next}, for the entry of a key. A reader must {@link #validate} a link that it gets. */
    long nextWithKey(HashTable table, byte[] key, int offset, int length) {
        long link = next(table);
        while (link > 0 && !table.rows.hasKey(link, key, offset, length)) {
            link = next(table);
        }
        return link;
    }

    /** Moves along the chain, to 0 at its end. Returns false if the page has changed. */
    boolean nextPage(HashTable table) {
        int nextId = BucketPage.next(page);
        if (!validate()) {
            return false;
        }
        page = nextId == NO_PAGE ? 0 : table.pool.address(nextId);
        return true;
    }

    boolean validate() {
        return version == HELD || Latch.validate(primary, version);
    }

    long tag() {
        return tag;
    }

    long primary() {
        return primary;
    }

    long version() {
        return version;
    }

    /** Returns the page of the chain where the search stands. */
    long page() {
        return page;
    }

    int entry() {
        return entry;
    }

    private boolean latch(HashTable table, long newTag, long hinted) {
        Latch.lock(hinted);
        start(newTag, hinted, HELD);
        if (isRightPage(table)) {
            return true;
        }
        close();
        return false;
    }

    private boolean isRightPage(HashTable table) {
        return table.owner.holds(primary, PageHeader.BUCKET) && BucketPage.covers(primary, Tag.rank(tag));
    }

    private void start(long newTag, long newPrimary, long newVersion) {
        tag = newTag;
        primary = newPrimary;
        version = newVersion;
        page = newPrimary;
        entry = Slots.NO_ENTRY;
    }
}
