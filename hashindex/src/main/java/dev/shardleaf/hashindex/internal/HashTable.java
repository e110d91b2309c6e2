package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongToIntFunction;
import java.util.function.ObjLongConsumer;

/**
 * The shared state of one hash index, whose links point to rows that hold their keys.
 *
 * <p>It is linear hashing (Litwin) with elastic buckets (Lomet). Buckets {@linkplain LinearHashing split in a fixed order} as the table
 * grows, one at a time, and merge as it shrinks. Those that wait for their split hold twice the keys of the others, so
 * a bucket takes as many pages as its own keys need, up to 15, and shares its ranks evenly among them. Pages thus stay
 * about three quarters full at every size, and a lookup reads one. An entry keeps its whole rank, so no split reads a row.
 *
 * <p>Writers take turns on the table's lock. Readers take no lock, and rely on three rules:
 *
 * <ol>
 *   <li>A page says which ranks it covers. A reader who validates a page of this table that covers its rank has the
 *       right page, however it came there. So the {@link BucketDirectory} needs no latch, and a wrong hint costs a retry.
 *   <li>A page stops covering before any of its entries changes elsewhere. While a bucket splits, its old pages and the
 *       new ones agree on every key that it had.
 *   <li>A new page stays latched until the directory leads to it, so no reader sees a key that a later one misses.
 * </ol>
 */
public final class HashTable implements Index {
    /** The pages of the average bucket. More would fill them better, and make each growth of a bucket copy more. */
    private static final int PAGES_PER_BUCKET = 4;

    final PageOwner owner;
    final PagePool pool;
    final RowReader rows;
    final KeyOrder order;
    final Slots slots;
    final BucketDirectory directory = new BucketDirectory();
    final ReentrantLock lock = new ReentrantLock();

    // Guarded by the lock.
    /** The link that an updater is deciding on. It may allocate, and so compact, which must leave this row alone. */
    long linkBeingDecided = Link.NONE;

    long reservedKeys;
    long pageWrites;

    private volatile long size;

    public HashTable(PageOwner owner, RowReader rows, KeyOrder order) {
        this(owner, rows, order, Slots.forPages(owner.pool().pageSize()));
    }

    public HashTable(PageOwner owner, RowReader rows, KeyOrder order, Slots slots) {
        this.owner = owner;
        this.pool = owner.pool();
        this.rows = rows;
        this.order = order;
        this.slots = slots;
    }

    @Override
    public KeyOrder order() {
        return order;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public IndexCursor cursor() {
        return new RankCursor(order);
    }

    @Override
    public IndexAccess newAccess() {
        return new HashAccess();
    }

    @Override
    public IndexCompactor newCompactor() {
        return new HashCompactor(this);
    }

    /** Sizes the table beforehand. Keys that come in order would otherwise pile up in the first pages of a table that is still small. */
    @Override
    public void reserve(long keys) {
        lock.lock();
        try {
            boolean useful = keys > slots.limit() && keys / usualEntries() < pool.freePageCount();
            reservedKeys = useful ? keys : 0;
            if (useful) {
                BulkMerge.prepare(this, Inserts.NONE).commit();
            } else {
                new Shrinker().shrinkSparse(this);
            }
        } catch (OutOfPagesException e) {
            reservedKeys = 0;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void abandon() {
        directory.abandon();
    }

    @Override
    public long verify(ObjLongConsumer<byte[]> verifyEntry) {
        return HashVerifier.verify(this, verifyEntry);
    }

    /** Returns how often a page has been latched to change its entries. No writer may be at work. */
    public long pageWrites() {
        return pageWrites;
    }

    /** Returns a bucket page's entries as a share of the most that it takes. It is safe on any page, and then garbage. */
    public static double fillOf(long page, int pageBytes) {
        return (double) BucketPage.count(page) / Slots.forPages(pageBytes).limit();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    void addToSize(long keys) {
        size += keys;
    }

    int bucketsFor(long keys) {
        return (int) Math.min(LinearHashing.MAX, 1 + keys / ((long) PAGES_PER_BUCKET * usualEntries()));
    }

    int pagesFor(long entries) {
        long pages = entries <= slots.limit() ? 1 : (entries + usualEntries() - 1) / usualEntries();
        return (int) Math.min(BucketDirectory.MAX_PAGES_PER_BUCKET, pages);
    }

    /** Returns the address of a rank's primary page, or 0 if the table is empty. The caller holds the lock. */
    long primaryOf(long rank) {
        int pageId = directory.pageIdOf(rank);
        return pageId == BucketDirectory.EMPTY ? 0 : pool.address(pageId);
    }

    /** Returns the address of the next page in a chain, or 0. The caller holds the lock. */
    long next(long page) {
        int pageId = BucketPage.next(page);
        return pageId == NO_PAGE ? 0 : pool.address(pageId);
    }

    /** The caller holds the lock. */
    int entriesOf(int bucket) {
        return sumOverPages(bucket, BucketPage::count);
    }

    /** Returns a bucket's pages, with its overflow pages. The caller holds the lock. */
    int pagesOf(int bucket) {
        return sumOverPages(bucket, page -> 1);
    }

    private int sumOverPages(int bucket, LongToIntFunction term) {
        int sum = 0;
        for (int i = 0, pages = directory.pages(bucket); i < pages; i++) {
            for (long page = pool.address(directory.pageId(bucket, i)); page != 0; page = next(page)) {
                sum += term.applyAsInt(page);
            }
        }
        return sum;
    }

    /** Returns how many entries a page is sized for: so far under its limit that chance seldom takes it over. */
    private int usualEntries() {
        return slots.limit() - slots.limit() / 7;
    }
}
