package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.TestTree.PAGE_BYTES;
import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Other tests lean on {@code verify}, so each of its checks must be able to fail. Offsets are from the layout's drawing. */
class TreeVerifierTest {
    private final PagePool pool = TestTree.newPool(64);
    private final TestTree keys = new TestTree(pool, 4);
    private long root;
    private long leaf;

    @BeforeEach
    void fill() {
        keys.fill(3);
        root = keys.rootPage();
        leaf = keys.leafOf(40);
    }

    @AfterEach
    void verifyAndClose() {
        keys.verify();
        pool.close();
    }

    @Test
    void findsAWrongChild() {
        var other = new TestTree(pool, 4);
        other.put(40);
        assertFinds("no node of this tree", root, () -> NodePage.setChild(root, 1, 9999));
        assertFinds("no node of this tree", root, () -> NodePage.setChild(root, 1, Tree.pageIdOf(other.tree.root())));
        assertFinds("wrong level", root, () -> NodePage.setChild(root, 1, Tree.pageIdOf(keys.tree.root())));
    }

    @Test
    void findsKeysOutOfOrderOrBeyondTheirSeparators() {
        assertFinds("out of order", leaf, () -> setKey(0, 39));
        assertFinds("out of order", leaf, () -> setKey(3, 80));
        assertFinds("out of order", leaf, () -> setKey(2, 50));
    }

    @Test
    void findsAKeyThatASearchWouldMiss() {
        assertFinds(
                "search misses", leaf, () -> MEMORY.putLong(leaf, NodePage.entryOffset(3), NodePage.head(leaf, 3) + 1));
    }

    @Test
    void findsWrongCounts() {
        assertFinds("leaf is empty", leaf, () -> NodePage.remove(leaf, PAGE_BYTES, 0, 4));
        assertFinds("size is off", leaf, () -> NodePage.remove(leaf, PAGE_BYTES, 0, 1));
        assertFinds("too many keys", leaf, () -> NodePage.insert(leaf, PAGE_BYTES, 4, new byte[] {75}, 0, 1, 1));
        assertFinds("no link", leaf, () -> NodePage.setValue(leaf, 2, Link.NONE));
        assertFinds("used bytes", leaf, () -> MEMORY.putShort(leaf, 32, 1));
        assertFinds("overflows", leaf, () -> MEMORY.putShort(leaf, 30, NodePage.entryOffset(4) - 1));
        assertFinds("overflows", leaf, () -> MEMORY.putShort(leaf, 30, PAGE_BYTES + 1));
    }

    /** The keys of the leaf share all but their last byte. */
    private void setKey(int slot, int id) {
        NodePage.setEntry(leaf, slot, new byte[] {(byte) id}, 0, 1, 1);
    }

    /** Damages a page, and mends it again. */
    private void assertFinds(String message, long page, Runnable damage) {
        byte[] body = new byte[PAGE_BYTES - PageHeader.BYTES];
        MEMORY.read(page, PageHeader.BYTES, body, 0, body.length);
        damage.run();
        assertThatThrownBy(keys::verify)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(message);
        MEMORY.write(page, PageHeader.BYTES, body, 0, body.length);
    }
}
