package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.page.DeadlineTree.GROUP_PAGES;
import static dev.shardleaf.core.internal.page.DeadlineTree.NO_GROUP;
import static dev.shardleaf.core.internal.row.RowFormat.NEVER;
import static dev.shardleaf.freelist.internal.TestHeap.PAGE_BYTES;
import static dev.shardleaf.freelist.internal.TestHeap.TENTH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.DeadlineTree;
import dev.shardleaf.core.internal.page.PagePool;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How expired rows are found: from the tree of deadlines to a group of pages, and from those to keys. */
class DueRowsTest {
    private static final int WHOLE_PAGE = 400;

    private final PagePool pool = TestHeap.newPool(512);
    private final DeadlineTree tree = pool.deadlines();
    private final TestHeap rows = new TestHeap(pool, 1);
    private final TestHeap others = new TestHeap(pool, 1);
    private final DueGroup group = new DueGroup(pool);
    private final PageKeys keys = new PageKeys();

    @AfterEach
    void verifyAndClose() {
        rows.verify();
        others.verify();
        pool.close();
    }

    @Test
    void aSweepFindsExactlyTheExpiredRowsOfEachOwner() {
        for (int id = 0; id < 600; id++) {
            heapOf(id).insert(id, id % 41 == 0 ? 2 * PAGE_BYTES : TENTH, id % 5 == 0 ? NEVER : id * 7 % 600);
        }
        for (int now : new int[] {0, 7, 8, 300, 599}) {
            List<Integer> expected = IntStream.range(0, 600)
                    .filter(id -> heapOf(id).links.containsKey(id) && id % 5 != 0 && id * 7 % 600 <= now)
                    .boxed()
                    .toList();

            assertThat(sweep(now).stream().sorted().toList()).isEqualTo(expected);

            assertThat(tree.earliestActive()).isGreaterThan(now);
        }
        assertThat(tree.earliestActive()).isEqualTo(NEVER);
    }

    @Test
    void anUpdateBringsAPagesDeadlineForwardAndOnlyASweepPutsItBack() {
        rows.insert(0, TENTH);
        rows.update(0, TENTH, 50);
        rows.update(0, TENTH, 90);
        assertThat(tree.earliestActive()).isEqualTo(50);

        assertThat(sweep(60)).isEmpty();

        assertThat(tree.earliestActive()).isEqualTo(90);
    }

    @Test
    void parkedPagesAreLeftOutUntilTheyAreUnparked() {
        others.fill(GROUP_PAGES + 3);
        rows.insert(0, WHOLE_PAGE, 10);
        rows.insert(1, WHOLE_PAGE, 11);
        others.insert(-1, WHOLE_PAGE, 20);

        parkRows(() -> {});

        assertThat(tree.earliestActive()).isEqualTo(20);
        assertThat(tree.earliestAround(rows.pageIdOf(0))).isEqualTo(10);
        tree.unparkAll();
        assertThat(tree.earliestActive()).isEqualTo(10);
    }

    @Test
    void anUnparkingDuringAVisitIsNotLost() {
        rows.insert(0, WHOLE_PAGE, 10);
        parkRows(tree::unparkAll);
        assertThat(tree.earliestActive()).isEqualTo(10);
    }

    @Test
    void aPageThatChangesHandsDuringAVisitIsNotParked() {
        rows.insert(0, WHOLE_PAGE, 10);
        int pageId = rows.pageIdOf(0);

        parkRows(() -> {
            rows.remove(0);
            others.insert(0, WHOLE_PAGE, 30);
        });

        assertThat(others.pageIdOf(0)).isEqualTo(pageId);
        assertThat(tree.earliestActive()).isEqualTo(30);
    }

    @Test
    void aHeapThatAdoptsRowsWithDeadlinesReportsThem() {
        var donor = new TestHeap(pool, 1);
        long link = donor.insert(0, TENTH, 10);
        assertThat(rows.heap.reader().hasDeadlines()).isFalse();

        rows.heap.adopt(donor.heap);

        assertThat(rows.heap.reader().deadline(link)).isEqualTo(10);
        rows.heap.remove(link);
    }

    @Test
    void theKeysOfWholePagesComeOnlyFromTheirOwnHeap() {
        others.fill(2);
        IntStream.range(0, 150).forEach(id -> rows.insert(id, id % 20 == 0 ? 476 + id : TENTH));
        rows.removeIf(id -> id % 9 == 4);

        IntStream.rangeClosed(1, pool.highestTakenId()).forEach(pageId -> keys.addAll(rows.heap, pageId));

        List<Integer> ids = TestHeap.idsOf(keys.keys());
        assertThat(ids.stream().sorted().toList()).isEqualTo(List.copyOf(rows.links.keySet()));
        for (int i = 0; i < ids.size(); i++) {
            assertThat(keys.keys().isRemoval(i)).isTrue();
        }
    }

    private TestHeap heapOf(int id) {
        return id % 3 == 0 ? others : rows;
    }

    /** Removes the expired rows, and returns their ids. */
    private List<Integer> sweep(long now) {
        var expired = new ArrayList<Integer>();
        for (int due = tree.nextDue(0, now, false); due != NO_GROUP; due = tree.nextDue(due + 1, now, false)) {
            group.begin(due, now);
            while (group.nextOwner()) {
                TestHeap owner = group.ownerId() == rows.owner.id() ? rows : others;
                int count = group.countExpired(owner.heap, now);
                keys.clear();
                group.listExpired(owner.heap, now, keys);
                List<Integer> ids = TestHeap.idsOf(keys.keys());
                assertThat(ids).hasSize(count);
                ids.forEach(owner::remove);
                assertThat(group.countExpired(owner.heap, now)).isZero();
                expired.addAll(ids);
            }
            group.end();
        }
        return expired;
    }

    private void parkRows(Runnable beforeEnd) {
        group.begin(tree.nextDue(0, 100, false), 100);
        while (group.nextOwner()) {
            if (group.ownerId() == rows.owner.id()) {
                group.park();
            }
        }
        beforeEnd.run();
        group.end();
    }
}
