package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import java.util.function.IntUnaryOperator;

/**
 * Says which pages each bucket has. Bucket 0's record is on the heap, so that a small index needs no page for it. The
 * others are in the leaves of a radix tree of pages.
 *
 * <pre>
 *          0               4
 * record:  | depth, pages  | 15 page ids |
 *
 *          0        64
 * leaf:    | header | record | record | ...
 * inner:   | header | child id | child id | ...
 * </pre>
 *
 * It changes under the table's lock and no latch. To readers it is only a hint: whatever they read here, be it from a
 * page that has been freed, leads to some page of the pool, and that page says whether it is the right one.
 */
final class BucketDirectory {
    static final int MAX_PAGES_PER_BUCKET = 15;

    /** What {@link #pageIdOf} returns if the index is empty. */
    static final int EMPTY = -1;

    private static final int RECORD_INTS = 1 + MAX_PAGES_PER_BUCKET;
    private static final int RECORD_BYTES = RECORD_INTS * Integer.BYTES;
    private static final int CONTENT = RECORD_BYTES; // Past the header, and aligned to a cache line.
    private static final int PAGES_BITS = 4;

    private final PageOwner owner;
    private final PagePool pool;
    private final int recordsPerLeaf;
    private final int fanOut;
    private final int[] firstRecord = new int[RECORD_INTS];

    /** The height in the high half and the page id in the low, so that a reader sees both together. A leaf has height 0. */
    private volatile long root = NO_PAGE;

    /** The address of the root while it is the only leaf, and otherwise 0: a short cut for lookups. */
    private volatile long onlyLeaf;

    private volatile int buckets = 1;
    private int leaves;

    BucketDirectory(PageOwner owner) {
        this.owner = owner;
        this.pool = owner.pool();
        this.recordsPerLeaf = (pool.pageSize() - CONTENT) / RECORD_BYTES;
        this.fanOut = (pool.pageSize() - CONTENT) / Integer.BYTES;
    }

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
        for (int bucket = LinearHashing.of(rank, buckets); bucket > 0; bucket = LinearHashing.parent(bucket)) {
            long leaf = leafOf(bucket);
            if (leaf == 0) {
                return NO_PAGE;
            }
            int record = recordOffset(bucket);
            int shape = MEMORY.getInt(leaf, record);
            if (shape != 0) {
                return MEMORY.getInt(leaf, record + fieldOf(rank, shape) * Integer.BYTES) & Integer.MAX_VALUE;
            }
        }
        int shape = firstRecord[0];
        return shape == 0 ? EMPTY : firstRecord[fieldOf(rank, shape)];
    }

    int pages(int bucket) {
        return get(bucket, 0) & MAX_PAGES_PER_BUCKET;
    }

    int depth(int bucket) {
        return get(bucket, 0) >>> PAGES_BITS;
    }

    int pageId(int bucket, int page) {
        return get(bucket, 1 + page);
    }

    void setPageId(int bucket, int page, int pageId) {
        set(bucket, 1 + page, pageId);
    }

    void setShape(int bucket, int depth, int pages) {
        set(bucket, 0, depth << PAGES_BITS | pages);
    }

    /** Gets the pages for the records of this many buckets. Call {@link #trim} if they are not used, or if this throws. */
    void makeRoom(int bucketCount) {
        while (leaves < leavesFor(bucketCount)) {
            addLeaf();
        }
    }

    /** Frees the pages that hold no bucket's record. */
    void trim() {
        if (leaves == leavesFor(buckets)) {
            return;
        }
        leaves = leavesFor(buckets);
        int rootId = prune((int) root, height(root), 0);
        int height = rootId == NO_PAGE ? 0 : height(root);
        for (; height > 0 && leaves <= leavesUnder(height - 1); height--) {
            int onlyChild = child(rootId, 0);
            owner.free(rootId);
            rootId = onlyChild;
        }
        setRoot(rootId, height);
    }

    /** Makes readers find the index empty. It frees nothing. */
    void abandon() {
        firstRecord[0] = 0;
        setBuckets(1);
        setRoot(NO_PAGE, 0);
    }

    /** Passes each of the directory's pages through {@code mover}, which returns the id that the page has now. */
    void forEachPage(IntUnaryOperator mover) {
        if ((int) root != NO_PAGE) {
            setRoot(visit((int) root, height(root), mover), height(root));
        }
    }

    private int visit(int pageId, int height, IntUnaryOperator mover) {
        int id = mover.applyAsInt(pageId);
        for (int position = 0; height > 0 && position < fanOut && child(id, position) != NO_PAGE; position++) {
            setChild(id, position, visit(child(id, position), height - 1, mover));
        }
        return id;
    }

    private static int fieldOf(long rank, int shape) {
        return 1 + LinearHashing.pageOf(rank, shape >>> PAGES_BITS, shape & MAX_PAGES_PER_BUCKET);
    }

    private int get(int bucket, int field) {
        return bucket == 0
                ? firstRecord[field]
                : MEMORY.getInt(leafOf(bucket), recordOffset(bucket) + field * Integer.BYTES);
    }

    private void set(int bucket, int field, int value) {
        if (bucket == 0) {
            firstRecord[field] = value;
        } else {
            MEMORY.putInt(leafOf(bucket), recordOffset(bucket) + field * Integer.BYTES, value);
        }
    }

    private int recordOffset(int bucket) {
        return CONTENT + (bucket <= recordsPerLeaf ? bucket - 1 : (bucket - 1) % recordsPerLeaf) * RECORD_BYTES;
    }

    /** Returns the address of a page or, only to a reader, 0. */
    private long leafOf(int bucket) {
        long leaf = onlyLeaf;
        if (leaf != 0) {
            return leaf;
        }
        long top = root;
        int pageId = (int) top;
        for (int height = height(top); height > 0 && pool.exists(pageId); height--) {
            pageId = child(pageId, positionOf((bucket - 1) / recordsPerLeaf, height));
        }
        return pool.exists(pageId) ? pool.address(pageId) : 0;
    }

    /** Counts the leaf first, so that {@link #trim} finds whatever a failure leaves. */
    private void addLeaf() {
        int leaf = leaves++;
        if (leaf == 0) {
            setRoot(allocate(), 0);
        } else if (leaf == leavesUnder(height(root))) {
            int rootId = allocate();
            setChild(rootId, 0, (int) root);
            setRoot(rootId, height(root) + 1);
        }
        int pageId = (int) root;
        for (int height = height(root); height > 0; height--) {
            int position = positionOf(leaf, height);
            if (child(pageId, position) == NO_PAGE) {
                setChild(pageId, position, allocate());
            }
            pageId = child(pageId, position);
        }
    }

    /** Frees what a subtree holds past the last leaf, and returns its root, or no page if nothing is left. */
    private int prune(int pageId, int height, long firstLeaf) {
        if (pageId == NO_PAGE || firstLeaf + leavesUnder(height) <= leaves) {
            return pageId;
        }
        for (int position = 0; height > 0 && position < fanOut; position++) {
            long firstOfChild = firstLeaf + position * leavesUnder(height - 1);
            setChild(pageId, position, prune(child(pageId, position), height - 1, firstOfChild));
        }
        if (firstLeaf < leaves) {
            return pageId;
        }
        owner.free(pageId);
        return NO_PAGE;
    }

    private int allocate() {
        int pageId = owner.allocateLocked(PageHeader.DIRECTORY);
        long page = pool.address(pageId);
        for (int offset = CONTENT; offset < pool.pageSize(); offset += Long.BYTES) {
            MEMORY.putLong(page, offset, 0);
        }
        Latch.unlock(page);
        return pageId;
    }

    private int leavesFor(int bucketCount) {
        return (bucketCount - 1 + recordsPerLeaf - 1) / recordsPerLeaf;
    }

    private long leavesUnder(int height) {
        long count = 1;
        for (int level = 0; level < height; level++) {
            count *= fanOut;
        }
        return count;
    }

    private int positionOf(int leaf, int height) {
        int under = height == 1 ? leaf : (int) (leaf / leavesUnder(height - 1));
        return under < fanOut ? under : under % fanOut;
    }

    private int child(int pageId, int position) {
        return MEMORY.getInt(pool.address(pageId), CONTENT + position * Integer.BYTES);
    }

    private void setChild(int pageId, int position, int childId) {
        MEMORY.putInt(pool.address(pageId), CONTENT + position * Integer.BYTES, childId);
    }

    private static int height(long root) {
        return (int) (root >>> Integer.SIZE);
    }

    private void setRoot(int pageId, int height) {
        onlyLeaf = height == 0 && pageId != NO_PAGE ? pool.address(pageId) : 0;
        root = (long) height << Integer.SIZE | pageId;
    }
}
