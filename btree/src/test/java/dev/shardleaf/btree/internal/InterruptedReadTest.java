package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.TestTree.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Races that one thread can stage: a write lands between two steps of a lookup, a scan or a probed batch. */
class InterruptedReadTest {
    private final PagePool pool = TestTree.newPool(256);
    private final TestTree keys = new TestTree(pool, 4);
    private final IndexAccess access = keys.tree.newAccess();

    @BeforeEach
    void fill() {
        keys.fill(20);
    }

    @AfterEach
    void verifyAndClose() {
        keys.verify();
        pool.close();
    }

    @Test
    void aLookupFetchesAgainUntilItsLeafHoldsStillAndAtLastLatchesIt() {
        var fetched = new ArrayList<Long>();
        long leaf = keys.leafOf(50);
        long[] version = new long[1];

        long link = access.find(keys.tree, key(50), 0, Integer.BYTES, current -> {
            fetched.add(current);
            if (fetched.size() <= Latch.OPTIMISTIC_ATTEMPTS) {
                keys.write(id -> current + 1, 50);
                version[0] = Latch.awaitVersion(leaf);
            } else {
                assertThat(Latch.validate(leaf, version[0])).as("unlatched").isFalse();
            }
            return null;
        });

        assertThat(fetched).containsExactly(51L, 52L, 53L, 54L, 55L);
        assertThat(link).isEqualTo(55);
        assertThat(Latch.validate(leaf, version[0])).isTrue();
    }

    @Test
    void aKeyThatIsRemovedWhileItsRowIsFetchedIsAbsent() {
        long link = access.find(keys.tree, key(50), 0, Integer.BYTES, current -> {
            assertThat(current).isEqualTo(51);
            keys.remove(50);
            return null;
        });
        assertThat(link).isEqualTo(Link.NONE);
    }

    @ParameterizedTest(name = "descending {0}, limit {1}, {2} writes")
    @CsvSource({"false, 1, 0", "true, 1, 0", "false, 3, 4", "true, 3, 4", "false, 99, 1", "true, 99, 1"})
    void aScanDropsWhatItFetchedFromALeafThatChanged(boolean descending, int limit, int writes) {
        var range = new KeyRange(key(15), key(215), descending);
        var out = new RowBuffer();
        var keptLinks = new ArrayList<Long>();
        long firstLeaf = keys.leafOf(descending ? 210 : 20);
        var fetcher = new IndexAccess.StepFetcher() {
            int calls;
            int sizeBefore;
            long version = Latch.awaitVersion(firstLeaf);

            @Override
            public int fetch(long[] links, int count) {
                assertThat(count).isBetween(1, limit);
                sizeBefore = out.size();
                int taken = Math.min(count, 2);
                for (int position = 0; position < taken; position++) {
                    access.copyKey(position, out);
                    keptLinks.add(links[position]);
                }
                if (calls <= writes) {
                    assertThat(Latch.validate(firstLeaf, version))
                            .as("unlatched")
                            .isEqualTo(calls < Latch.OPTIMISTIC_ATTEMPTS);
                }
                if (++calls <= writes) {
                    keys.write(id -> 1000 + calls, TestTree.idOf(out.key(sizeBefore)));
                    version = Latch.awaitVersion(firstLeaf);
                }
                return taken;
            }

            @Override
            public void discard() {
                out.truncate(sizeBefore);
                keptLinks.subList(sizeBefore, keptLinks.size()).clear();
            }
        };

        while (!range.isEmpty()) {
            access.step(keys.tree, range, limit, fetcher);
        }

        var inRange = keys.model.subMap(15, true, 215, false);
        var expected = descending ? inRange.descendingMap() : inRange;
        assertThat(IntStream.range(0, out.size()).map(row -> TestTree.idOf(out.key(row))))
                .isEqualTo(List.copyOf(expected.keySet()));
        assertThat(keptLinks).containsExactlyElementsOf(expected.values());
        assertThat(Latch.validate(firstLeaf, fetcher.version)).isTrue();
    }

    @ParameterizedTest(name = "descending {0}, key {1} splits its leaf {2}")
    @CsvSource({
        "false, 50, false", "false, 50, true", "false, 90, false", "false, 90, true",
        "true, 50, false", "true, 50, true", "true, 10, false", "true, 10, true"
    })
    void aStepOverSeveralLeavesIsDroppedIfALaterOneChanged(boolean descending, int id, boolean splits) {
        var range = new KeyRange(key(0), key(120), descending);
        var keptLinks = new ArrayList<Long>();
        var fetcher = new IndexAccess.StepFetcher() {
            int calls;
            int sizeBefore;

            @Override
            public int fetch(long[] links, int count) {
                sizeBefore = keptLinks.size();
                Arrays.stream(links, 0, count).forEach(keptLinks::add);
                if (++calls == 1) {
                    assertThat(count).as("the links of three leaves").isEqualTo(12);
                    keys.write(any -> 1000, splits ? id + 1 : id);
                }
                return count;
            }

            @Override
            public void discard() {
                keptLinks.subList(sizeBefore, keptLinks.size()).clear();
            }
        };

        while (!range.isEmpty()) {
            access.step(keys.tree, range, 99, fetcher);
        }

        var inRange = keys.model.headMap(120, false);
        assertThat(keptLinks).containsExactlyElementsOf((descending ? inRange.descendingMap() : inRange).values());
    }

    @Test
    void aProbeVouchesOnlyWhileItsLeafIsUnchanged() {
        RowBuffer sought = TestTree.keys(40, 45, 400);
        IndexProbes probes = probe(sought);
        assertThat(probes.links()).startsWith(41, Link.NONE, 401);

        keys.write(id -> 7, 50);

        assertThat(probes.vouchesFor(0, sought, sought)).isFalse();
        assertThat(probes.vouchesFor(2, sought, sought)).isTrue();
    }

    @Test
    void probesTakeKeysOfSeveralTreesEmptyOnesIncluded() {
        var oneLeaf = new TestTree(pool, 4);
        oneLeaf.write(id -> 7, 40);
        List<Tree> trees = List.of(keys.tree, new TestTree(pool, 4).tree, oneLeaf.tree, keys.tree);
        RowBuffer sought = TestTree.keys(40, 40, 40, 790);
        IndexProbes probes = access.probes();
        IntStream.range(0, trees.size()).forEach(row -> probes.add(trees.get(row), sought, row));

        probes.run(sought);

        assertThat(probes.links()).startsWith(41, Link.NONE, 7, 791);
    }

    @Test
    void aBatchIsRightHoweverItsLeavesChangedSinceItWasProbed() {
        int[] ids = {20, 25, 30, 215, 230, 235, 420, 450, 620, 790};
        RowBuffer batch = TestTree.keys(ids);
        probe(batch);
        keys.remove(0); // Moves the slots of a leaf.
        keys.put(201); // Splits one.
        keys.removeIf(id -> id >= 400 && id < 440); // Frees one.

        access.update(keys.tree, batch, 0, ids.length, keys.new Updater(id -> 5000 + id, ids), true);

        assertThat(IntStream.of(ids)).allMatch(id -> keys.model.get(id) == 5000 + id);
    }

    @Test
    void aWayIsStaleOnceTheParentOfItsLeafHasChanged() {
        var path = new Descent();
        path.toLeaf(keys.tree, key(50), 0, Integer.BYTES);

        keys.put(1);

        assertThat(path.tryReserve(keys.tree)).isFalse();
        assertThat(path.latchLeaf(keys.tree)).isFalse();
        assertThat(path.copyBound(keys.tree, true)).isEqualTo(Descent.STALE);
        keys.put(51); // The attempts have left the leaf free.
    }

    @Test
    void aWayToALoneLeafIsStaleOnceTheRootHasChangedEvenBackToTheSamePage() {
        var small = new TestTree(pool, 4);
        small.put(1);
        var path = new Descent();
        path.toLeaf(small.tree, key(1), 0, Integer.BYTES);

        small.remove(1);
        small.put(2);

        assertThat(small.leafOf(2)).isEqualTo(path.leaf());
        assertThat(path.tryReserve(small.tree)).isFalse();
    }

    @Test
    void anAbandonedTreeIsEmptyToItsReaders() {
        var dropped = new TestTree(pool, 4);
        dropped.fill(2);
        dropped.tree.abandon();
        assertThat(access.find(dropped.tree, key(10), 0, Integer.BYTES, null)).isEqualTo(Link.NONE);
    }

    private IndexProbes probe(RowBuffer sought) {
        IndexProbes probes = access.probes();
        probes.clear();
        IntStream.range(0, sought.size()).forEach(row -> probes.add(keys.tree, sought, row));
        probes.run(sought);
        return probes;
    }
}
