package dev.shardleaf.btree.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.PageHeader;
import dev.shardleaf.core.internal.PageOwner;
import dev.shardleaf.core.internal.PagePool;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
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
            for (int count = 0; count <= Node.capacityBytes(PAGE_BYTES) / Node.ENTRY_BYTES; count++) {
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
                        assertThat(NodeSearch.search(page, PAGE_BYTES, bytesOf(sought), 0, Long.BYTES))
                                .isEqualTo(Arrays.binarySearch(keys, sought));
                    }
                }
            }
        }
    }

    private static void fill(long page, long[] keys) {
        Node.format(page, PAGE_BYTES, 0, new byte[0], 0, 0);
        for (int slot = 0; slot < keys.length; slot++) {
            Node.setEntry(page, slot, bytesOf(keys[slot]), 0, Long.BYTES, 1);
        }
        Node.seal(page, keys.length);
    }

    private static byte[] bytesOf(long key) {
        return ByteBuffer.allocate(Long.BYTES).putLong(key).array();
    }
}
