package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.TestTree.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.PagePool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Passes over four leaves under the root, which have a whole leaf of room between them. */
class PackerTest {
    private final PagePool pool = TestTree.newPool(64);
    private final TestTree keys = new TestTree(pool, 16);

    @BeforeEach
    void fillAndThinOut() {
        keys.fill(4);
        keys.removeIf(id -> id % 40 == 0);
    }

    @AfterEach
    void verifyAndClose() {
        keys.verify();
        pool.close();
    }

    @Test
    void leavesArePackedOnceTheyHaveBeenIdleForAPass() {
        pack();
        assertThat(leaves()).isEqualTo(4);
        pack();
        assertThat(leaves()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 170, 330, 490})
    void aPassWaitsForNoLeaf(int reservedId) {
        pack();
        keys.whileReserved(reservedId, this::pack);
        assertThat(leaves()).isEqualTo(4);

        pack();
        assertThat(leaves()).isEqualTo(3);
    }

    @Test
    void aLoadAtAnEdgeCountsTowardsAPassOnlyAfterOneWithin() {
        assertThat(Packer.countNewLeaves(keys.tree, 100, true)).isFalse();
        assertThat(Packer.countNewLeaves(keys.tree, 15, false)).isFalse();
        assertThat(Packer.countNewLeaves(keys.tree, 1, true)).isTrue();
    }

    private void pack() {
        new Packer().pack(keys.tree, new Descent(), key(0), 0, Integer.BYTES);
    }

    private int leaves() {
        return NodePage.count(keys.rootPage(), TestTree.PAGE_BYTES) + 1;
    }
}
