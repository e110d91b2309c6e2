package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.TestTree.PAGE_BYTES;
import static dev.shardleaf.btree.internal.TestTree.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.page.Reservation;
import dev.shardleaf.core.internal.row.Link;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a write promises to its updater, and to the readers and writers beside it. */
class TreeWriterTest {
    private static final int FULL_LEAF = 26;

    private final PagePool pool = TestTree.newPool(256);
    private final TestTree keys = new TestTree(pool, FULL_LEAF);
    private final IndexAccess access = keys.tree.newAccess();

    @AfterEach
    void verifyAndClose() {
        keys.verify();
        pool.close();
    }

    @Test
    void aRemovalThatMayNotWaitPassesOverTheLeafOfAWriter() {
        keys.fill(8);
        int[] ids = IntStream.range(0, 8 * FULL_LEAF).map(i -> 10 * i).toArray();

        keys.whileReserved(600, () -> removeWithoutWaiting(ids, 1, ids.length - 1));

        assertThat(keys.model.keySet())
                .hasSize(FULL_LEAF + 2)
                .startsWith(0, 520)
                .endsWith(770, 2070);
    }

    @Test
    void aRemovalThatMayNotWaitGoesOnPastTheLastKeyOfTheTree() {
        keys.fill(1);
        int[] ids = IntStream.range(0, 200).map(i -> 10 * i).toArray();
        removeWithoutWaiting(ids, 0, ids.length);
        assertThat(keys.owner.pagesInUse()).isZero();
    }

    @Test
    void anUpdaterThatAsksToSettleIsGivenNoMoreKeysUntilItHas() {
        int[] ids = IntStream.range(0, 100).toArray();
        var unsettledAtDecision = new ArrayList<Integer>();
        var updater = keys.new Updater(id -> 1, ids) {
            int unsettled;

            @Override
            public long decide(int row, long current) {
                unsettledAtDecision.add(unsettled++);
                return super.decide(row, current);
            }

            @Override
            public boolean needsSettling() {
                return unsettled == 7;
            }

            @Override
            public void settle(int row, long previous, long decided, boolean applied) {
                unsettled--;
                super.settle(row, previous, decided, applied);
            }
        };

        access.update(keys.tree, TestTree.keys(ids), 0, ids.length, updater, false);

        assertThat(unsettledAtDecision)
                .hasSize(100)
                .startsWith(0, 1, 2, 3, 4, 5, 6, 0)
                .doesNotContain(7);
    }

    @Test
    void anUpdaterSeesTheLinksOfALongRunAheadInPiecesOf64() {
        keys.fill(1);
        int[] ids = IntStream.range(0, 140).toArray();
        var previews = new ArrayList<long[]>();
        var updater = keys.new Updater(id -> 1, ids) {
            @Override
            public void preview(long[] links, int from, int to) {
                previews.add(Arrays.copyOfRange(links, from, to));
            }
        };

        access.update(keys.tree, TestTree.keys(ids), 0, ids.length, updater, false);

        assertThat(previews).map(links -> links.length).containsExactly(64, 64, 12);
        assertThat(previews.get(2)).startsWith(Link.NONE, Link.NONE, 131);
    }

    @Test
    void aKeyIsDecidedWhileItsLeafIsReserved() {
        keys.fill(2);
        keys.write(id -> Reservation.tryAcquire(keys.leafOf(id)) ? 1 : 2, 10);
        assertThat(keys.model.get(10)).isEqualTo(2);
    }

    @Test
    void aWriteThatChangesNothingDisturbsNoReader() {
        keys.fill(1);
        long version = Latch.awaitVersion(keys.leafOf(0));
        keys.write(id -> id == 10 ? 11 : Link.NONE, 10, 15);
        assertThat(Latch.validate(keys.leafOf(0), version)).isTrue();
    }

    @Test
    void aFullTreeKeepsWhatCameBeforeTheInsertThatFailed() {
        keys.fill(1);
        refusePages();

        assertThatThrownBy(() -> keys.write(id -> id % 10 == 0 ? Link.NONE : 7, 10, 11, 12, 13, 20))
                .isInstanceOf(OutOfPagesException.class);

        assertThat(keys.model.keySet()).startsWith(0, 11, 20, 30, 40);
    }

    @Test
    void anUpdatersFailureIsThrownEvenIfItsEarlierKeysFindNoPage() {
        keys.fill(1);
        refusePages();

        assertThatThrownBy(() -> keys.write(id -> 10 / (2 - id), 1, 2))
                .isInstanceOf(ArithmeticException.class)
                .satisfies(e -> assertThat(e.getSuppressed()).hasExactlyElementsOfTypes(OutOfPagesException.class));
    }

    @Test
    void anUnderfullLeafMergesWithEitherSiblingButNotWithOneThatHasAWriter() {
        keys.fill(3);
        keys.removeIf(id -> id % 260 >= 130);

        keys.whileReserved(0, () -> keys.removeIf(id -> id > 260 && id < 520));
        assertThat(keys.leafOf(260)).isEqualTo(keys.leafOf(520)).isNotEqualTo(keys.leafOf(0));

        keys.removeIf(id -> id > 260);
        assertThat(keys.owner.pagesInUse()).isEqualTo(1);
    }

    @Test
    void aLeafMergesOnlyUnderAQuarterFullAndIfAnEighthStaysFree() {
        keys.fill(2);
        keys.removeIf(id -> id >= 150 && id < 260);
        keys.removeIf(id -> id >= 330);
        assertThat(keys.owner.pagesInUse()).as("15 and 7 keys").isEqualTo(3);

        keys.put(150, 160);
        keys.remove(320);
        assertThat(keys.owner.pagesInUse()).as("17 and 6 keys").isEqualTo(3);

        keys.remove(310);
        assertThat(keys.owner.pagesInUse()).as("17 and 5 keys").isEqualTo(1);

        assertThat(Tree.fillOf(keys.rootPage(), PAGE_BYTES)).isEqualTo(22.0 / FULL_LEAF);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void innerNodesMergeTooAsATreeIsThinnedFromEitherEnd(boolean descending) {
        var deep = new TestTree(pool, 4);
        deep.fill(125);
        for (int i = 0; i < 500; i++) {
            int position = descending ? 499 - i : i;
            if (position % 100 != 50) {
                deep.remove(10 * position);
            }
        }
        assertThat(deep.owner.pagesInUse()).as("for five keys").isLessThanOrEqualTo(4);
        deep.verify();
    }

    @Test
    void aRangeRemovalShowsEachLinkWhileItsKeyCanStillBeFound() {
        keys.fill(3);
        var range = new KeyRange(key(265), key(300), false);
        var remover = new RangeRemover();
        var shown = new ArrayList<Long>();

        while (!range.isEmpty()) {
            remover.step(
                    keys.tree,
                    range,
                    bytes -> {},
                    link -> shown.add(access.find(keys.tree, key((int) link - 1), 0, 4, null)));
        }

        assertThat(shown).isEqualTo(List.of(271L, 281L, 291L));
        keys.model.subMap(265, 300).clear();
    }

    private void refusePages() {
        pool.beforeAllocation(() -> {
            throw new OutOfPagesException("planted");
        });
    }

    private void removeWithoutWaiting(int[] ids, int from, int to) {
        keys.tree.shapeLock.lock();
        try {
            access.removeWithoutWaiting(
                    keys.tree, TestTree.keys(ids), from, to, keys.new Updater(id -> Link.NONE, ids));
        } finally {
            keys.tree.shapeLock.unlock();
        }
    }
}
