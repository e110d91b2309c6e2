package dev.shardleaf.btree;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How full the leaves are after loads that are in order, or nearly so. */
@Timeout(120)
class OrderedLoadTest {
    private static final int PAGE_BYTES = 1024;
    private static final int KEYS_PER_LEAF = 58;
    private static final int KEYS = 90_000;
    private static final int FAR = 1 << 30;

    private final PageMemory memory = PageMemory.open(64 << 20, PAGE_BYTES);
    private final BPlusTree tree = new BPlusTree(memory);

    @AfterEach
    void verifyAndClose() {
        tree.verify();
        memory.close();
    }

    @ParameterizedTest(name = "batches of {0}, step {1}, {2} keys before, {3} after")
    @CsvSource({
        "1, 1, 580, 580", "1, -1, 580, 580", "1, -1, 0, 0", "1, 1, 0, 580", "1, -1, 580, 0",
        "25, 1, 590, 590", "25, -1, 590, 590", "200, 1, 590, 590", "200, -1, 590, 590", "200, -1, 0, 0"
    })
    void aRunFillsItsNodesWhereverItIs(int batchSize, int step, int before, int after) {
        put(0, before);
        put(FAR, after);
        for (int done = 0; done < KEYS / 3; done += batchSize) {
            put(FAR / 2 + step * done, batchSize);
        }
        assertThat(pages()).isLessThanOrEqualTo(leastPages() + 5);
    }

    @Test
    void aKeyLeftOfAFullLeafGetsANewLeafThatItsRunThenFills() {
        put(FAR, KEYS_PER_LEAF);
        for (int id = 0; id < KEYS_PER_LEAF; id++) {
            put(id, 1);
        }
        assertThat(pages()).isEqualTo(2 + 1);
    }

    @ParameterizedTest(name = "blocks of {0} in batches of {1}, step {2}")
    @CsvSource({"250, 1, 1, 1.1", "250, 1, -1, 1.1", "270, 270, 1, 1.1", "270, 30, -1, 1.1", "1, 1, 1, 1.15"})
    void interleavedBlocksArePacked(int blockKeys, int batchSize, int step, double limit) {
        var random = new SplittableRandom(blockKeys);
        int[] next = IntStream.range(0, 16).map(writer -> writer * blockKeys).toArray();
        int nextBlock = next.length * blockKeys;
        while (tree.size() < KEYS) {
            int writer = random.nextInt(next.length);
            put(FAR + step * next[writer], batchSize);
            next[writer] += batchSize;
            if (next[writer] % blockKeys == 0) {
                next[writer] = nextBlock;
                nextBlock += blockKeys;
            }
        }
        assertThat((double) pages() / leastPages()).isLessThan(limit);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void scatteredKeysStillSplitEvenly(int groupSize) {
        var random = new SplittableRandom(groupSize);
        while (tree.size() < KEYS / 2) {
            put(random.nextInt(FAR), groupSize);
        }
        assertThat((double) leastPages() / pages()).isGreaterThan(0.65); // Even splits tend to ln 2, and uneven to 0.5.
    }

    @ParameterizedTest
    @ValueSource(ints = {1, -1})
    void runningOutOfPagesChangesNothing(int step) {
        for (int pages = 8; pages < 40; pages++) {
            try (var small = PageMemory.open(pages * 512L, 512)) {
                var full = new BPlusTree(small, 3);
                full.put(key(0), 1);
                full.put(key(FAR), 1);
                var id = new AtomicInteger(FAR / 2);
                long[] before = new long[2];
                assertThatThrownBy(() -> {
                            while (true) {
                                before[0] = full.size();
                                before[1] = small.usedBytes();
                                full.put(key(id.addAndGet(step)), 1);
                            }
                        })
                        .isInstanceOf(OutOfPagesException.class);
                assertThat(before).containsExactly(full.size(), small.usedBytes());
                assertThat(full.find(key(id.get()))).isEqualTo(BPlusTree.ABSENT);
                full.verify();
            }
        }
    }

    /** Their separators outgrow their places, so a parent is rewritten, or has no room for one. */
    @Test
    void packingKeepsKeysOfManyLengths() {
        int blockKeys = 50;
        int writers = 4;
        int keys = 100 * writers * blockKeys;
        for (int first = 0; first < keys; first += writers * blockKeys) {
            for (int turn = 0; turn < writers * blockKeys; turn++) {
                int id = first + turn % writers * blockKeys + turn / writers;
                tree.put(longKey(id), id + 1L);
            }
        }
        assertBlock(0, keys);
    }

    /** The same, while readers look for keys that are being moved. */
    @Test
    @Tag("race")
    void packingHidesNoKeyFromReaders() throws Exception {
        int blockKeys = 50;
        int writers = 4;
        var nextBlock = new AtomicInteger();
        var finished = new ConcurrentLinkedDeque<Integer>();
        Runnable write = () -> {
            for (int block; (block = nextBlock.getAndIncrement()) < 1000; finished.push(block)) {
                for (int id = block * blockKeys; id < (block + 1) * blockKeys; id++) {
                    tree.put(longKey(id), id + 1L);
                    if (id % 16 == 0) {
                        LockSupport.parkNanos(1);
                    }
                }
            }
        };
        ExecutorService threads = Executors.newFixedThreadPool(writers);
        try {
            var running = IntStream.range(0, writers)
                    .mapToObj(writer -> threads.submit(write))
                    .toList();
            while (!running.stream().allMatch(Future::isDone)) {
                finished.stream().limit(80).forEach(block -> assertBlock(block * blockKeys, blockKeys));
            }
            for (Future<?> writer : running) {
                writer.get();
            }
        } finally {
            threads.shutdown();
        }
        assertBlock(0, 1000 * blockKeys);
    }

    private void assertBlock(int first, int keys) {
        TreeCursor cursor = tree.cursor(longKey(first), longKey(first + keys));
        for (int id = first; id < first + keys; id++) {
            if (!cursor.next() || cursor.link() != id + 1L || tree.find(longKey(id)) != id + 1L) {
                throw new AssertionError("key " + id + " is missing");
            }
        }
        assertThat(cursor.next()).isFalse();
    }

    private void put(int first, int count) {
        var batch = RowBatch.create();
        IntStream.range(first, first + count).forEach(id -> batch.remove(key(id)));
        long[] links = new long[count];
        Arrays.fill(links, 1);
        tree.putAll(batch, links, new long[count]);
    }

    private long pages() {
        return memory.usedBytes() / PAGE_BYTES;
    }

    private long leastPages() {
        long level = (tree.size() + KEYS_PER_LEAF - 1) / KEYS_PER_LEAF;
        long pages = level;
        while (level > 1) {
            level = (level + KEYS_PER_LEAF) / (KEYS_PER_LEAF + 1);
            pages += level;
        }
        return pages;
    }

    private static byte[] key(int id) {
        return TestKeys.NUMBERS.of(id, 8);
    }

    /** Ascends with the id. Neighbours share a start of up to 90 bytes. */
    private static byte[] longKey(int id) {
        int padding = id / 7 * 31 % 87;
        return ByteBuffer.allocate(8 + padding)
                .putInt(id / 7)
                .putInt(4 + padding, id)
                .array();
    }
}
