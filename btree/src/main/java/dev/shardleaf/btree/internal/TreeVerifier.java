package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.row.Link;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Checks every invariant of a tree whose writers are stopped. */
final class TreeVerifier {
    private final Tree tree;
    private final int pageBytes;
    private final ObjLongConsumer<byte[]> verifyEntry;
    private final byte[] scratch;
    private long pages;
    private long keys;

    private TreeVerifier(Tree tree, ObjLongConsumer<byte[]> verifyEntry) {
        this.tree = tree;
        this.pageBytes = tree.pageBytes;
        this.verifyEntry = verifyEntry;
        this.scratch = new byte[Index.maxKeyBytes(pageBytes) + NodePage.HEAD_BYTES];
    }

    /** Passes each key and link to {@code verifyEntry}, and returns the number of pages. */
    static long verify(Tree tree, ObjLongConsumer<byte[]> verifyEntry) {
        TreeVerifier verifier = new TreeVerifier(tree, verifyEntry);
        if (!tree.isEmpty()) {
            int rootId = Tree.pageIdOf(tree.root());
            verifier.verifyNode(rootId, NodePage.level(tree.pool.address(rootId)), new byte[0], null);
        }
        Damage.check(verifier.keys == tree.size.sum(), "the tree's size is off by", tree.size.sum() - verifier.keys);
        return verifier.pages;
    }

    private void verifyNode(int pageId, int level, byte[] lowerBound, byte @Nullable [] upperBound) {
        boolean isNode = tree.pool.exists(pageId) && tree.owner.holds(tree.pool.address(pageId), PageHeader.NODE);
        Damage.check(isNode, "a child is no node of this tree", pageId);
        long page = tree.pool.address(pageId);
        Damage.check(NodePage.level(page) == level, "a node is at the wrong level", pageId);
        pages++;
        byte[][] nodeKeys = verifyKeys(page, pageId, lowerBound, upperBound);
        if (level == 0) {
            Damage.check(nodeKeys.length > 0, "a leaf is empty", pageId);
            keys += nodeKeys.length;
            for (int slot = 0; slot < nodeKeys.length; slot++) {
                Damage.check(NodePage.value(page, slot) != Link.NONE, "a key has no link in page", pageId);
                verifyEntry.accept(nodeKeys[slot], NodePage.value(page, slot));
            }
            return;
        }
        for (int position = 0; position <= nodeKeys.length; position++) {
            byte[] lower = position == 0 ? lowerBound : nodeKeys[position - 1];
            byte[] upper = position == nodeKeys.length ? upperBound : nodeKeys[position];
            verifyNode(NodePage.child(page, position), level - 1, lower, upper);
        }
    }

    private byte[][] verifyKeys(long page, int pageId, byte[] lowerBound, byte @Nullable [] upperBound) {
        byte[][] nodeKeys = new byte[NodePage.count(page, pageBytes)][];
        int prefixLength = NodePage.prefixLength(page, pageBytes);
        int usedBytes = NodePage.prefixBytes(prefixLength);
        for (int slot = 0; slot < nodeKeys.length; slot++) {
            byte[] key = Arrays.copyOf(scratch, NodePage.copyKey(page, slot, pageBytes, scratch, 0));
            boolean ordered = slot == 0
                    ? Arrays.compareUnsigned(lowerBound, key) <= 0
                    : Arrays.compareUnsigned(nodeKeys[slot - 1], key) < 0;
            boolean bounded = upperBound == null || Arrays.compareUnsigned(key, upperBound) < 0;
            Damage.check(ordered && bounded, "keys are out of order in page", pageId);
            boolean found = NodeSearch.search(page, pageBytes, key, 0, key.length) == slot;
            Damage.check(found, "a search misses a key in page", pageId);
            usedBytes += NodePage.entryBytes(key.length - prefixLength);
            nodeKeys[slot] = key;
        }
        int gapBytes = NodePage.gapBytes(page, pageBytes);
        Damage.check(nodeKeys.length <= tree.maxKeysPerNode, "a node has too many keys", pageId);
        Damage.check(usedBytes == NodePage.usedBytes(page, pageBytes), "the used bytes are wrong in page", pageId);
        Damage.check(
                gapBytes >= 0 && gapBytes + usedBytes <= NodePage.capacityBytes(pageBytes), "a node overflows", pageId);
        return nodeKeys;
    }
}
