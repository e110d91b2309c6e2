package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.function.ObjLongConsumer;

/** Checks every invariant of a table whose writers are stopped. */
final class HashVerifier {
    private final HashTable table;
    private final ObjLongConsumer<byte[]> verifyEntry;
    private final IndexAccess access = new HashAccess();
    private final EntryList entries = new EntryList();
    private final RowBuffer key = new RowBuffer();
    private long pages;
    private long keys;

    private HashVerifier(HashTable table, ObjLongConsumer<byte[]> verifyEntry) {
        this.table = table;
        this.verifyEntry = verifyEntry;
    }

    static long verify(HashTable table, ObjLongConsumer<byte[]> verifyEntry) {
        HashVerifier verifier = new HashVerifier(table, verifyEntry);

        if (table.size() > 0 || table.reservedKeys > 0) {
            for (int bucket = 0; bucket < table.directory.buckets(); bucket++) {
                verifier.verifyBucket(bucket);
            }
        } else {
            Damage.check(table.directory.pages(0) == 0, "an empty index has pages", table.directory.pages(0));
        }
        Damage.check(verifier.keys == table.size(), "the index's size is off by", table.size() - verifier.keys);
        return verifier.pages;
    }

    private void verifyBucket(int bucket) {
        int depth = table.directory.depth(bucket);
        int primaries = table.directory.pages(bucket);
        boolean shaped = primaries > 0 && depth == LinearHashing.depth(bucket, table.directory.buckets());
        Damage.check(shaped, "a bucket has the wrong depth or no page", bucket);
        for (int i = 0; i < primaries; i++) {
            long firstRank = LinearHashing.firstRankOfPage(bucket, depth, primaries, i);
            long endRank = LinearHashing.firstRankOfPage(bucket, depth, primaries, i + 1);
            verifyChain(table.directory.pageId(bucket, i), firstRank, endRank);
        }
    }

    private void verifyChain(int primaryId, long firstRank, long endRank) {
        long primary = count(primaryId);
        boolean covers = BucketPage.firstRank(primary) == firstRank && BucketPage.endRank(primary) == endRank;
        Damage.check(covers, "a page covers the wrong ranks", primaryId);
        verifyEntries(primaryId, primary);
        for (int pageId = BucketPage.next(primary);
                pageId != NO_PAGE;
                pageId = BucketPage.next(table.pool.address(pageId))) {
            Damage.check(BucketPage.endRank(count(pageId)) == 0, "an overflow page covers ranks", pageId);
            verifyEntries(pageId, primary);
        }
    }

    private void verifyEntries(int pageId, long primary) {
        table.slots.verify(table.pool.address(pageId), pageId);
        entries.clear();
        table.slots.copyEntries(table.pool.address(pageId), 0, entries);
        for (int i = 0; i < entries.size(); i++) {
            long link = entries.link(i);
            key.clear();
            Damage.check(table.rows.readKey(link, key), "an entry links to no row", link);
            boolean placed = entries.tag(i) == Tag.of(table.order.hashOf(key, 0))
                    && BucketPage.covers(primary, Tag.rank(entries.tag(i)));
            Damage.check(placed, "an entry has the wrong hash in page", pageId);
            long found = access.find(table, key.array(), key.keyOffset(0), key.keyLength(0), null);
            Damage.check(found == link, "a search misses a key, or finds it twice, in page", pageId);
            verifyEntry.accept(key.key(0), link);
        }
        keys += entries.size();
    }

    private long count(int pageId) {
        boolean ours = table.pool.exists(pageId) && table.owner.holds(table.pool.address(pageId), PageHeader.BUCKET);
        Damage.check(ours, "a hash index leads to a page that is not its own", pageId);
        Damage.check(++pages <= table.owner.pagesInUse(), "a chain of pages runs in a circle", pageId);
        return table.pool.address(pageId);
    }
}
