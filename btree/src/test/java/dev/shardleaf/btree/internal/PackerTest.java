package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.TestTree.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.PagePool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sweeps over four leaves under the root, which have a whole leaf of room between them. */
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
    void leavesArePackedOnceTheyHaveBeenIdleForASweep() {
        sweep();
        assertThat(leaves()).isEqualTo(4);
        sweep();
        assertThat(leaves()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 170, 330, 490})
    void aSweepWaitsForNoLeaf(int reservedId) {
        sweep();
        keys.whileReserved(reservedId, this::sweep);
        assertThat(leaves()).isEqualTo(4);

        sweep();
        assertThat(leaves()).isEqualTo(3);
    }

    @Test
    void aLoadAtAnEdgeCountsTowardsASweepOnlyAfterOneWithin() {
        assertThat(Packer.countNewLeaves(keys.tree, 100, true)).isFalse();
        assertThat(Packer.countNewLeaves(keys.tree, 15, false)).isFalse();
        assertThat(Packer.countNewLeaves(keys.tree, 1, true)).isTrue();
    }

    private void sweep() {
        new Packer().sweep(keys.tree, new Descent(), key(0), 0, Integer.BYTES);
    }

    private int leaves() {
        return Node.count(keys.rootPage(), TestTree.PAGE_BYTES) + 1;
    }
}
