package dev.shardleaf.btree;

import static dev.shardleaf.btree.BPlusTree.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers split and merge tiny nodes round keys that stay put, which readers must always find, exactly once. */
@Timeout(120)
@Tag("race")
@Tag("slow")
class TreeRaceTest {
    private static final int WRITERS = 3;
    private static final int STRIDE = WRITERS + 1;
    private static final int KEYS = 40 * STRIDE;
    private static final int ROUNDS = Boolean.getBoolean("shardleaf.long") ? 2_000_000 : 30_000;

    @ParameterizedTest(name = "{0} keys a node")
    @ValueSource(ints = {2, 4, 12})
    void keysThatStayPutAreAlwaysFound(int maxKeys) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (var memory = PageMemory.open(8 << 20, 512)) {
            var tree = new BPlusTree(memory, maxKeys);
            for (int id = 0; id < KEYS; id += STRIDE) {
                tree.put(key(id), id + 1L);
            }
            var writers = IntStream.rangeClosed(1, WRITERS)
                    .mapToObj(writer -> threads.submit(() -> churn(tree, writer)))
                    .toList();
            var readers = Stream.<Consumer<BPlusTree>>of(TreeRaceTest::find, TreeRaceTest::findAll, TreeRaceTest::scan)
                    .map(read -> threads.submit(() -> {
                        while (!writers.stream().allMatch(Future::isDone)) {
                            read.accept(tree);
                        }
                    }))
                    .toList();
            for (Future<?> task :
                    Stream.concat(readers.stream(), writers.stream()).toList()) {
                task.get();
            }
            tree.verify();
        } finally {
            threads.shutdownNow();
        }
    }

    /** Each writer has keys of its own, so it knows what each must hold. */
    private static void churn(BPlusTree tree, int writer) {
        var random = new SplittableRandom(writer);
        long[] model = new long[KEYS];
        var batch = RowBatch.create();
        for (int round = 0; round < ROUNDS; round++) {
            int size = 1 + random.nextInt(6);
            int first = random.nextInt(KEYS / STRIDE - size + 1) * STRIDE + writer;
            long[] links = new long[size];
            long[] previous = new long[size];
            Arrays.fill(links, random.nextBoolean() ? ABSENT : 1000L + round);
            batch.clear();
            IntStream.range(0, size).forEach(row -> batch.remove(key(first + row * STRIDE)));
            tree.putAll(batch, links, previous);
            for (int row = 0; row < size; row++) {
                assertThat(previous[row]).isEqualTo(model[first + row * STRIDE]);
                model[first + row * STRIDE] = links[row];
            }
        }
    }

    private static void find(BPlusTree tree) {
        for (int id = 0; id < KEYS; id += STRIDE) {
            expect(tree.find(key(id)), id);
        }
    }

    private static void findAll(BPlusTree tree) {
        var batch = RowBatch.create();
        IntStream.range(0, KEYS / STRIDE).forEach(row -> batch.remove(key(row * STRIDE)));
        long[] links = new long[batch.size()];
        tree.findAll(batch, links);
        IntStream.range(0, links.length).forEach(row -> expect(links[row], row * STRIDE));
    }

    private static void scan(BPlusTree tree) {
        assertThat(stableLinks(tree.cursor(key(0), null)))
                .hasSize(KEYS / STRIDE)
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(stableLinks(tree.descendingCursor(key(0), null)))
                .hasSize(KEYS / STRIDE)
                .isSortedAccordingTo(Comparator.reverseOrder())
                .doesNotHaveDuplicates();
    }

    private static List<Long> stableLinks(TreeCursor cursor) {
        var links = new ArrayList<Long>();
        while (cursor.next()) {
            int id = (int) ByteBuffer.wrap(cursor.key()).getLong();
            if (id % STRIDE == 0) {
                expect(cursor.link(), id);
                links.add(cursor.link());
            }
        }
        return links;
    }

    private static void expect(long link, int id) {
        if (link != id + 1L) {
            throw new AssertionError("key " + id + " has the link " + link);
        }
    }

    private static byte[] key(int id) {
        return TestKeys.NUMBERS.of(id, 8);
    }
}
