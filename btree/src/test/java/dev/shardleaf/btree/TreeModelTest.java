package dev.shardleaf.btree;

import static dev.shardleaf.btree.BPlusTree.ABSENT;
import static dev.shardleaf.btree.BPlusTree.NOT_APPLIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs seeded random operations on a tree and on a sorted map, and verifies the tree after each. */
class TreeModelTest {
    private static final int STEPS =
            Boolean.getBoolean("shardleaf.long") ? 100_000 : Boolean.getBoolean("shardleaf.mutation") ? 500 : 1500;

    private final NavigableMap<byte[], Long> model = new TreeMap<>(Arrays::compareUnsigned);
    private SplittableRandom random;
    private BPlusTree tree;
    private TestKeys keys;
    private int keySpace;

    @ParameterizedTest(name = "seed {0}: {1}, {2} keys a node, {3}-byte pages, {4} pages")
    @CsvSource({
        "1, NUMBERS, 2, 512, 9999",
        "2, TIES, 2, 512, 9999",
        "3, LONG_PREFIXES, 3, 512, 9999",
        "4, TIES, 3, 512, 9999",
        "5, NUMBERS, 4, 512, 9999",
        "6, LONG_PREFIXES, 4, 1024, 9999",
        "7, NUMBERS, 999, 512, 9999",
        "8, TIES, 999, 512, 9999",
        "9, LONG_PREFIXES, 999, 512, 9999",
        "10, LONG_PREFIXES, 999, 4096, 9999",
        "11, NUMBERS, 3, 512, 40",
        "12, LONG_PREFIXES, 999, 512, 12",
    })
    void agreesWithASortedMap(long seed, TestKeys keyKind, int maxKeys, int pageSize, int pages) {
        random = new SplittableRandom(seed);
        keys = keyKind;
        keySpace = maxKeys < 5 ? 300 : 1500;
        try (var memory = PageMemory.open((long) pages * pageSize, pageSize)) {
            tree = new BPlusTree(memory, maxKeys);
            for (int step = 0; step < STEPS; step++) {
                boolean growing = step / 250 % 2 == 0;
                switch (random.nextInt(12)) {
                    case 0 -> findAll();
                    case 1 -> scan();
                    case 2 -> removeRange(growing);
                    case 3, 4, 5 -> invokeAll(growing);
                    case 6 -> putAll(growing);
                    default -> single(growing);
                }
                tree.verify();
                assertThat(tree.size()).as("step %d", step).isEqualTo(model.size());
            }
            assertScan(tree.cursor(new byte[0], null), model);
            tree.removeRange(new byte[0], null, link -> {});
            assertThat(memory.usedBytes()).isZero();
        }
    }

    private void single(boolean growing) {
        byte[] key = key(random.nextInt(keySpace));
        long link = link(growing);
        assertThat(tree.find(key)).isEqualTo(expected(key));
        try {
            long previous = random.nextBoolean() ? tree.put(key, link) : tree.invoke(key, current -> link);
            assertThat(previous).isEqualTo(apply(key, link));
        } catch (OutOfPagesException e) {
            assertThat(link).isNotEqualTo(ABSENT);
        }
    }

    private void findAll() {
        RowBatch batch = batch();
        long[] links = new long[batch.size()];
        tree.findAll(batch, links);
        for (int row = 0; row < links.length; row++) {
            assertThat(links[row]).isEqualTo(expected(batch.key(row)));
        }
    }

    private void putAll(boolean growing) {
        RowBatch batch = batch();
        long[] links = new long[batch.size()];
        long[] previous = new long[batch.size()];
        if (growing) {
            Arrays.setAll(links, row -> link(true));
            checkBatch(batch, links, previous, catchThrowable(() -> tree.putAll(batch, links, previous)));
        } else {
            tree.removeAll(batch, previous);
            checkBatch(batch, links, previous, null);
        }
    }

    private void invokeAll(boolean growing) {
        RowBatch batch = batch();
        long[] links =
                LongStream.generate(() -> link(growing)).limit(batch.size()).toArray();
        long[] previous = new long[batch.size()];
        int[] calls = new int[batch.size()];
        int throwingRow = random.nextInt(5 * batch.size() + 1);
        Throwable failure = catchThrowable(() -> tree.invokeAll(
                batch,
                (row, link) -> {
                    calls[row]++;
                    if (row == throwingRow) {
                        throw new StackOverflowError("planted");
                    }
                    return links[row];
                },
                previous));
        checkBatch(batch, links, previous, failure);
        assertThat(IntStream.of(calls)).allMatch(count -> count == 1 || (count == 0 && failure != null));
    }

    private void checkBatch(RowBatch batch, long[] links, long[] previous, Throwable failure) {
        if (failure != null) {
            assertThat(failure).isInstanceOfAny(OutOfPagesException.class, StackOverflowError.class);
            assertThat(previous).contains(NOT_APPLIED);
        }
        for (int row = 0; row < links.length; row++) {
            if (failure == null || previous[row] != NOT_APPLIED) {
                assertThat(previous[row]).isEqualTo(apply(batch.key(row), links[row]));
            }
        }
    }

    private void scan() {
        byte[][] bounds = bounds(keySpace);
        var expected = model.subMap(bounds[0], true, bounds[1], false);
        assertScan(tree.cursor(bounds[0], bounds[1]), expected);
        assertScan(tree.descendingCursor(bounds[0], bounds[1]), expected.descendingMap());
        assertScan(
                tree.descendingCursor(bounds[1], null),
                model.tailMap(bounds[1], true).descendingMap());
    }

    private void removeRange(boolean growing) {
        byte[][] bounds = bounds(growing ? 2 : keySpace / 4);
        var doomed = model.subMap(bounds[0], bounds[1]);
        var removed = new ArrayList<Long>();
        tree.removeRange(bounds[0], bounds[1], removed::add);
        assertThat(removed).isEqualTo(List.copyOf(doomed.values()));
        doomed.clear();
    }

    private static void assertScan(TreeCursor cursor, NavigableMap<byte[], Long> expected) {
        expected.forEach(
                (key, link) -> assertThat(cursor.next() && Arrays.equals(cursor.key(), key) && cursor.link() == link)
                        .isTrue());
        assertThat(cursor.next()).isFalse();
    }

    /** Returns scattered keys or a run of neighbours, with repeats. */
    private RowBatch batch() {
        var batch = RowBatch.create();
        int size = random.nextInt(random.nextInt(4) == 0 ? keySpace / 2 : 12);
        int start = random.nextInt(keySpace);
        int spread = random.nextBoolean() ? keySpace : size;
        for (int i = 0; i < size; i++) {
            batch.remove(key((start + random.nextInt(spread)) % keySpace));
        }
        return batch;
    }

    private byte[][] bounds(int maxDistance) {
        int id = random.nextInt(keySpace);
        byte[][] bounds = {key(id), key(id + 5 * random.nextInt(maxDistance / 5 + 2))};
        Arrays.sort(bounds, Arrays::compareUnsigned);
        return bounds;
    }

    private byte[] key(int id) {
        return keys.of(id, tree.maxKeyBytes());
    }

    private long link(boolean growing) {
        return random.nextInt(10) < (growing ? 1 : 8) ? ABSENT : random.nextLong(1, 1L << 48);
    }

    private long expected(byte[] key) {
        return model.getOrDefault(key, ABSENT);
    }

    private long apply(byte[] key, long link) {
        long previous = expected(key);
        model.compute(key, (ignored, old) -> link == ABSENT ? null : link);
        return previous;
    }
}
