package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.TestTree.PAGE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PagePool;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TreeCompactorTest {
    private static final int CHUNK_PAGES = 64;

    private final PagePool pool = TestTree.newPool(1024);
    private final TestTree keys = new TestTree(pool, 10);
    private final IndexCompactor compactor = keys.tree.newCompactor();

    @AfterEach
    void verifyAndClose() {
        keys.verify();
        pool.close();
    }

    @Test
    void aRowMovesWhileReadersOfItsEntryCannotValidate() {
        keys.fill(3);
        long leaf = keys.leafOf(100);
        long version = Latch.awaitVersion(leaf);

        assertThat(relink(100, 101, link -> Latch.validate(leaf, version) ? link : link + 600))
                .isTrue();

        keys.model.put(100, 701L);
    }

    @Test
    void aRowStaysIfItsKeyIsAbsentOrHasAnotherLinkOrAWriter() {
        assertThat(relink(100, 101, link -> 7)).isFalse();
        keys.fill(3);
        assertThat(relink(105, 111, link -> 7)).isFalse();
        assertThat(relink(100, 102, link -> 7)).isFalse();
        keys.whileReserved(100, () -> assertThat(relink(100, 101, link -> 7)).isFalse());
    }

    @Test
    void aMoveThatThrowsLeavesTheEntryAndNoLock() {
        keys.fill(3);
        assertThatThrownBy(() -> relink(100, 101, link -> Math.addExact(link, Long.MAX_VALUE)))
                .isInstanceOf(ArithmeticException.class);
        keys.put(101);
    }

    @Test
    void packingMergesLeavesThatAreTooFullToMergeByThemselves() {
        thinOut(8);

        assertThat(compactor.pack()).isEqualTo(4);

        assertThat(keys.owner.pagesInUse()).isEqualTo(4 + 1);
        assertThat(compactor.pack()).isZero();
    }

    @Test
    void packingDropsARootThatHasOneChildLeft() {
        thinOut(2);
        assertThat(compactor.pack()).isEqualTo(1);
        assertThat(keys.owner.pagesInUse()).isEqualTo(1);
        assertThat(compactor.pack()).isZero();
    }

    @Test
    void packingPassesOverALeafThatHasAWriter() {
        thinOut(4);
        keys.whileReserved(100, () -> assertThat(compactor.pack()).isEqualTo(1));
        assertThat(keys.leafOf(200)).isEqualTo(keys.leafOf(300));
    }

    @Test
    void packingDoesNothingWhileAnyThreadChangesTheShape() {
        thinOut(4);
        compactor.shapeLock().lock();
        try {
            assertThat(compactor.pack()).isZero();
            assertThat(CompletableFuture.supplyAsync(compactor::pack).join()).isZero();
        } finally {
            compactor.shapeLock().unlock();
        }
    }

    @Test
    void anEmptyTreeHasNothingToPackOrDrain() {
        assertThat(compactor.pack()).isZero();
        pool.shrink(highestId -> compactor.drain());
        assertThat(pool.reservedBytes()).isZero();
    }

    @Test
    void drainingMovesNodesOfEveryLevelToTheLowestChunk() {
        fillHighPages();

        pool.shrink(highestId -> compactor.drain());

        assertThat(pool.highestTakenId()).isLessThanOrEqualTo(CHUNK_PAGES);
        assertThat(pool.reservedBytes()).isEqualTo(CHUNK_PAGES * PAGE_BYTES);
    }

    @Test
    void nodesStayIfTheLowPagesAreTakenMeanwhile() {
        fillHighPages();
        long root = keys.rootPage();

        pool.shrink(highestId -> {
            new TestTree(pool, 10).fill(CHUNK_PAGES);
            compactor.drain();
        });

        assertThat(keys.rootPage()).isEqualTo(root);
    }

    private void fillHighPages() {
        var other = new TestTree(pool, 10);
        other.fill(2 * CHUNK_PAGES);
        keys.fill(30);
        other.removeIf(id -> true);
    }

    /** Leaves five keys in each leaf, which have no sibling to merge with at the time. */
    private void thinOut(int leaves) {
        keys.fill(leaves);
        for (int leaf = 0; leaf < leaves; leaf++) {
            int first = 100 * leaf;
            keys.whileReserved(
                    leaf == 0 ? 100 : first - 100, () -> keys.removeIf(id -> id >= first + 50 && id < first + 100));
        }
        assertThat(keys.owner.pagesInUse()).isEqualTo(leaves + 1);
    }

    private boolean relink(int id, long link, LongUnaryOperator move) {
        return compactor.tryRelink(TestTree.key(id), 0, Integer.BYTES, link, move);
    }
}
