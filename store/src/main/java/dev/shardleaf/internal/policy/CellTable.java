package dev.shardleaf.internal.policy;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;

/**
 * Buckets of eight {@link Cell}s, on pages that hold nothing else and have no version: any thread inside the policy's gate may
 * read and write a cell, with no lock.
 *
 * <pre>
 * 0        32       64
 * | header | bucket | bucket | ...
 * </pre>
 */
final class CellTable {
    static final int WAYS = 8;
    private static final int BUCKET_BYTES = WAYS * Integer.BYTES;
    private static final int FIRST_BUCKET = BUCKET_BYTES;

    final int bucketBits;

    private final PageOwner owner;
    private final int bucketsPerPage;
    private final long[] pages;
    private int highestPageId;

    /** Creates an empty table, or throws {@link OutOfPagesException} and leaves nothing. */
    CellTable(PagePool pool, int bucketBits, boolean makesRoom) {
        this.owner = new PageOwner(pool);
        owner.setMakesRoom(makesRoom);
        owner.setEvictable(true); // The table goes with the last row.
        this.bucketBits = bucketBits;
        this.bucketsPerPage = bucketsPerPage(pool);
        this.pages = new long[(buckets() + bucketsPerPage - 1) / bucketsPerPage];
        byte[] zeros = new byte[pool.pageSize() - FIRST_BUCKET];
        try {
            for (int i = 0; i < pages.length; i++) {
                int pageId = owner.allocateLocked(PageHeader.USES, pages.length - i);
                highestPageId = Math.max(highestPageId, pageId);
                pages[i] = pool.address(pageId);
                MEMORY.write(pages[i], FIRST_BUCKET, zeros, 0, zeros.length);
                Latch.unlock(pages[i]);
            }
            owner.returnSpares();
        } catch (Throwable e) {
            owner.releaseAll();
            throw e;
        }
    }

    static int bucketsPerPage(PagePool pool) {
        return (pool.pageSize() - FIRST_BUCKET) / BUCKET_BYTES;
    }

    int buckets() {
        return 1 << bucketBits;
    }

    int pages() {
        return pages.length;
    }

    boolean isDraining() {
        return owner.pool().isDraining(highestPageId);
    }

    int bucketOf(long hash) {
        return (int) hash & (buckets() - 1);
    }

    /** Returns the bits of a hash that its bucket does not tell. */
    long restOf(long hash) {
        return hash >>> bucketBits;
    }

    /** Returns where a bucket is, for the methods that follow. */
    long address(int bucket) {
        return pages[bucket / bucketsPerPage] + FIRST_BUCKET + (long) (bucket % bucketsPerPage) * BUCKET_BYTES;
    }

    static int get(long bucket, int way) {
        return MEMORY.getInt(bucket, way * Integer.BYTES);
    }

    static void set(long bucket, int way, int cell) {
        MEMORY.putInt(bucket, way * Integer.BYTES, cell);
    }

    /** Returns the way of a key's cell, or -1. */
    static int find(long bucket, long hashBits) {
        for (int way = 0; way < WAYS; way++) {
            if (Cell.matches(get(bucket, way), hashBits)) {
                return way;
            }
        }
        return -1;
    }

    /**
     * Returns the way that a new cell should take. That is an empty one, or else the oldest ghost, with reuses counting against
     * age, or else the cell of the row that stands lowest.
     */
    static int cheapestWay(long bucket, Standings standings) {
        int cheapest = 0;
        float leastWorth = Float.MAX_VALUE;
        for (int way = 0; way < WAYS; way++) {
            int cell = get(bucket, way);
            if (cell == Cell.EMPTY) {
                return way;
            }
            float standing = Cell.isResident(cell) ? standings.best(cell) : 0;
            float worth = standing > 0 ? standing : -Cell.age(cell, standings.tick) / (1f + 4 * Cell.reuses(cell));
            if (worth < leastWorth) {
                cheapest = way;
                leastWorth = worth;
            }
        }
        return cheapest;
    }

    /** Adds the cells of a table of any size. */
    void addAll(CellTable other, Standings standings) {
        for (int number = 0; number < other.buckets(); number++) {
            long source = other.address(number);
            for (int way = 0; way < WAYS; way++) {
                int cell = get(source, way);
                long knownBits = (long) Cell.tag(cell) << other.bucketBits | number;
                if (cell != Cell.EMPTY && restOf(knownBits) >= Cell.LEAST_TAG) {
                    long target = address(bucketOf(knownBits));
                    set(target, cheapestWay(target, standings), Cell.withTag(cell, restOf(knownBits)));
                }
            }
        }
    }

    /** Frees the pages. No thread may still have this table in hand. */
    void release() {
        owner.releaseAll();
    }

    int verify() {
        owner.verify(pages.length);
        return pages.length;
    }
}
