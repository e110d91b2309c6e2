package dev.shardleaf.btree.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodeSearchTest {
    private static final int PAGE_BYTES = 4096;

    /** The greater the skew, the more the keys crowd at one end, and the further a search's first guess is off. */
    @ParameterizedTest
    @ValueSource(ints = {0, 20, 60, -20, -60})
    void findsEveryKeyAndEveryGapOfNodesOfEverySize(int skew) {
        var random = new SplittableRandom(skew);
        try (var pool = new PagePool(1 << 20, PAGE_BYTES, "closed")) {
            long page = pool.address(new PageOwner(pool).allocateLocked(PageHeader.NODE));
            for (int count = 0; count <= NodePage.capacityBytes(PAGE_BYTES) / NodePage.ENTRY_BYTES; count++) {
                long[] keys = random.longs()
                        .map(bits -> bits >>> random.nextInt(1, 2 + Math.abs(skew)))
                        .map(bits -> skew < 0 ? Long.MAX_VALUE - bits : bits)
                        .map(bits -> (bits >>> 2 << 1) + 2)
                        .distinct()
                        .limit(count)
                        .sorted()
                        .toArray();
                fill(page, keys);
                for (long key : keys) {
                    for (long sought = key - 1; sought <= key + 1; sought++) {
                        int guess = random.nextInt(NodeSearch.NO_GUESS, count + 20);
                        assertThat(NodeSearch.firstTie(page, PAGE_BYTES, guess, bytesOf(sought), 0, Long.BYTES))
                                .isEqualTo(Arrays.binarySearch(keys, sought));
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"at once", "ascending", "descending"})
    void theHintsLeadToTheLinesOfAKeyHoweverSkewed(String filled) {
        long[] keys =
                LongStream.rangeClosed(1, 204).map(i -> (i * i * i * i) << 32).toArray();
        try (var pool = new PagePool(1 << 20, PAGE_BYTES, "closed")) {
            long page = pool.address(new PageOwner(pool).allocateLocked(PageHeader.NODE));
            fill(page, filled.equals("at once") ? keys : new long[0]);
            for (int count = NodePage.count(page, PAGE_BYTES); count < keys.length; count++) {
                boolean ascending = filled.equals("ascending");
                byte[] key = bytesOf(keys[ascending ? count : keys.length - 1 - count]);
                NodePage.insert(page, PAGE_BYTES, ascending ? count : 0, key, 0, Long.BYTES, 1);
            }
            for (int slot = 0; slot < keys.length; slot++) {
                int first = NodeSearch.windowOffset(
                        NodeSearch.guess(page, PAGE_BYTES, bytesOf(keys[slot]), 0, Long.BYTES), PAGE_BYTES);
                assertThat(NodePage.entryOffset(slot) - first)
                        .isBetween(0, NodeSearch.WINDOW_LINES * Prefetcher.LINE_BYTES - 1);
            }
        }
    }

    @Test
    void aParentGuessesTheSlotsOfEvenlySpreadKeysAsItsLeavesGrow() {
        var random = new SplittableRandom(1);
        try (var pool = new PagePool(4 << 20, PAGE_BYTES, "closed")) {
            Tree tree = new Tree(new PageOwner(pool));
            TreeWriter writer = new TreeWriter();
            long[] keys = random.longs(20_000).toArray();
            for (long key : keys) {
                writer.update(tree, new RowBuffer().remove(bytesOf(key)), 0, 1, (row, current) -> 1);
            }
            Descent path = new Descent();
            LeafGuess guess = new LeafGuess();
            int near = 0;
            for (long key : keys) {
                path.toLeaf(tree, bytesOf(key), 0, Long.BYTES);
                guess.touchLeaf(path.page(0), PAGE_BYTES, path.position(0), path.leaf(), bytesOf(key), 0, Long.BYTES);
                near += Math.abs(guess.slot() - path.searchLeaf(tree, bytesOf(key), 0, Long.BYTES, null)) <= 9 ? 1 : 0;
            }
            assertThat(near).isGreaterThan(keys.length * 4 / 5);
            tree.verify((key, link) -> {});
        }
    }

    /** The keys differ round the byte that a fingerprint takes, and some are too short to have one. */
    @Test
    void findsEveryKeyAndEveryGapAmongKeysThatBeginAlike() {
        var random = new SplittableRandom(1);
        byte[] copy = new byte[PAGE_BYTES];
        try (var pool = new PagePool(1 << 20, PAGE_BYTES, "closed")) {
            long page = pool.address(new PageOwner(pool).allocateLocked(PageHeader.NODE));
            for (int round = 0; round < 300; round++) {
                int longest = 7 + round % 12;
                var keys = new TreeSet<byte[]>(Arrays::compareUnsigned);
                IntStream.range(0, random.nextInt(120)).forEach(i -> keys.add(alikeKey(random, longest)));
                byte[][] sorted = keys.toArray(byte[][]::new);
                NodePage.format(page, PAGE_BYTES, round % 5 / 4, new byte[0], 0, 0);
                for (int slot = 0; slot < sorted.length; slot++) {
                    NodePage.setEntry(page, slot, sorted[slot], 0, sorted[slot].length, 1);
                }
                NodePage.seal(page, sorted.length);
                for (int slot = 0; slot < sorted.length; slot++) {
                    assertThat(Arrays.copyOf(copy, NodePage.copyKey(page, slot, PAGE_BYTES, copy, 0)))
                            .isEqualTo(sorted[slot]);
                    for (byte[] key : List.of(sorted[slot], alikeKey(random, longest + 2))) {
                        assertThat(NodeSearch.search(page, PAGE_BYTES, key, 0, key.length))
                                .isEqualTo(Arrays.binarySearch(sorted, key, Arrays::compareUnsigned));
                    }
                }
            }
        }
    }

    @Test
    void fingerprintsTellMostEventsOfOneUserApart() {
        byte[][] keys = LongStream.range(0, 30)
                .mapToObj(time ->
                        ByteBuffer.allocate(16).putLong(7).putLong(1000 * time).array())
                .toArray(byte[][]::new);
        try (var pool = new PagePool(1 << 20, PAGE_BYTES, "closed")) {
            long page = pool.address(new PageOwner(pool).allocateLocked(PageHeader.NODE));
            fill(page, new long[0]);
            for (int slot = 0; slot < keys.length; slot++) {
                NodePage.insert(page, PAGE_BYTES, slot, keys[slot], 0, keys[slot].length, 1);
            }
            assertThat(IntStream.range(0, keys.length)
                            .filter(slot -> Ties.likely(page, PAGE_BYTES, 0, keys[slot], 0, 16) == slot))
                    .hasSizeGreaterThan(24);
        }
    }

    /** The page ends its chunk, so from JDK 22 on a read past it throws. */
    @ParameterizedTest
    @ValueSource(ints = {512, 4096, 32768})
    void staysWithinAPageOfGarbage(int pageBytes) {
        var random = new SplittableRandom(pageBytes);
        try (var pool = new PagePool(4L * pageBytes, pageBytes, "closed")) {
            new PageOwner(pool).allocateLocked(PageHeader.NODE);
            long page = pool.address(4);
            LeafGuess leafGuess = new LeafGuess();
            for (int round = 0; round < 100; round++) {
                for (int offset = 0; offset < pageBytes; offset += Long.BYTES) {
                    MEMORY.putLong(page, offset, random.nextLong());
                }
                int count = 1 + random.nextInt(NodePage.capacityBytes(pageBytes) / NodePage.ENTRY_BYTES);
                NodePage.format(page, pageBytes, 0, new byte[0], 0, 0); // A prefix would end every search early.
                NodePage.seal(page, count);
                for (int i = 0; i < 30; i++) {
                    long head = NodePage.head(page, random.nextInt(count)) - Long.MIN_VALUE;
                    byte[] key = Arrays.copyOf(bytesOf(head), Long.BYTES + random.nextInt(40));
                    assertThat(NodeSearch.search(page, pageBytes, key, 0, key.length))
                            .isBetween(~count, count - 1);
                    leafGuess.learn(random.nextInt(count));
                    leafGuess.touchLeaf(page, pageBytes, random.nextInt(count + 1), page, key, 0, key.length);
                    int guess = i % 2 == 0 ? NodeSearch.guess(page, pageBytes, key, 0, key.length) : leafGuess.slot();
                    assertThat(NodeSearch.windowOffset(guess, pageBytes))
                            .isBetween(0, pageBytes - NodeSearch.WINDOW_LINES * Prefetcher.LINE_BYTES);
                }
            }
        }
    }

    private static byte[] alikeKey(SplittableRandom random, int longest) {
        byte[] key = new byte[random.nextInt(5, longest + 1)];
        for (int i = 5; i < key.length; i++) {
            key[i] = (byte) (i < 7 ? random.nextInt(8) / 7 : random.nextInt(-1, 2));
        }
        return key;
    }

    private static void fill(long page, long[] keys) {
        NodePage.format(page, PAGE_BYTES, 0, new byte[0], 0, 0);
        for (int slot = 0; slot < keys.length; slot++) {
            NodePage.setEntry(page, slot, bytesOf(keys[slot]), 0, Long.BYTES, 1);
        }
        NodePage.seal(page, keys.length);
    }

    private static byte[] bytesOf(long key) {
        return ByteBuffer.allocate(Long.BYTES).putLong(key).array();
    }
}
