package dev.shardleaf.btree.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.KeyOrder;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ObjLongConsumer;

/**
 * The shared state of one B+ tree. An empty tree has no page, and no leaf is ever empty for longer than a write.
 *
 * <p>Everyone descends by optimistic lock coupling (Leis et al., "The ART of Practical Synchronization"): take a
 * child's version, then validate its parent. Three rules make that enough:
 *
 * <ol>
 *   <li>A writer changes a leaf only while it holds the leaf's reservation, which it takes before validating the
 *       parent. The keys that a leaf covers shrink only under its reservation, and that changes the parent. So a
 *       reserved leaf keeps covering its keys for as long as the writer likes. For an empty tree the shape lock
 *       stands in for the reservation.
 *   <li>Inner nodes change only under the shape lock. About one write in a hundred needs it, so writers still run
 *       side by side, and splits and merges never race each other.
 *   <li>A split builds its nodes in fresh pages, out of sight, and then publishes them by changing one node or the
 *       root. If pages run out, nothing has changed. The nodes that it replaces are latched before that moment, so no
 *       reader can validate a leaf whose rows other writers may already be freeing.
 * </ol>
 *
 * Leaves have no sibling links. A scan resumes from the separator that bounded its last leaf.
 */
public final class Tree implements Index {
    final PageOwner owner;
    final PagePool pool;
    final int pageBytes;
    final int maxKeysPerNode;
    final ReentrantLock shapeLock = new ReentrantLock();
    final LongAdder size = new LongAdder();

    /** How many passes the {@link Packer} has made. It changes under the shape lock, and writers may read a stale count. */
    byte passes;

    /** The leaves that ordered loads have added since the last pass. Guarded by the shape lock. */
    int leavesSincePass;

    /** A count of changes in the high half and the root's page id in the low, so that it validates like a parent. */
    private volatile long root = NO_PAGE;

    public Tree(PageOwner owner) {
        this(owner, Integer.MAX_VALUE);
    }

    /** Creates a tree with nodes of few keys, at least 2, so that a test splits and merges within a few steps. */
    public Tree(PageOwner owner, int maxKeysPerNode) {
        this.owner = owner;
        this.pool = owner.pool();
        this.pageBytes = pool.pageSize();
        this.maxKeysPerNode = Math.min(maxKeysPerNode, NodePage.capacityBytes(pageBytes) / NodePage.ENTRY_BYTES);
    }

    @Override
    public KeyOrder order() {
        return KeyOrder.BYTES;
    }

    @Override
    public KeyRange cursor() {
        return KeyRange.all();
    }

    @Override
    public IndexAccess newAccess() {
        return new TreeAccess();
    }

    @Override
    public long verify(ObjLongConsumer<byte[]> verifyEntry) {
        return TreeVerifier.verify(this, verifyEntry);
    }

    @Override
    public IndexCompactor newCompactor() {
        return new TreeCompactor(this);
    }

    @Override
    public long size() {
        return Math.max(0, size.sum());
    }

    @Override
    public void abandon() {
        setRoot(NO_PAGE);
    }

    long root() {
        return root;
    }

    static int pageIdOf(long root) {
        return (int) root;
    }

    /** Returns the address of a node's child. The node must not be changing. */
    long child(long node, int position) {
        return pool.address(NodePage.child(node, position));
    }

    boolean isEmpty() {
        return pageIdOf(root) == NO_PAGE;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the shape lock.
    void setRoot(int pageId) {
        root = ((root >>> Integer.SIZE) + 1) << Integer.SIZE | pageId;
    }

    /** Returns the share of a node that its entries take. It is safe on any page, and then garbage. */
    public static double fillOf(long page, int pageBytes) {
        return (double) NodePage.usedBytes(page, pageBytes) / NodePage.capacityBytes(pageBytes);
    }
}
