package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.internal.LocalStore;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keys are placed by secrets, so keys that collide under the public hash are like any others. */
class ChosenKeysTest {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
    private static final long MIX_1 = 0xBF58476D1CE4E5B9L;
    private static final long MIX_2 = 0x94D049BB133111EBL;
    private static final TableOptions HASH =
            TableOptions.defaults().index(IndexKind.HASH).partitions(2);

    private final List<byte[]> chosen =
            IntStream.range(0, 2000).mapToObj(ChosenKeysTest::colliding).toList();

    @Test
    void keysOfOnePublicHashShareAPartitionButNoRank() {
        assertThat(chosen.stream()
                        .map(key -> Hashing.hash(key, 0, key.length, 0))
                        .distinct())
                .hasSize(1);
        try (Store store = Store.builder().open()) {
            Table<byte[], Integer> table = store.table("t", Codecs.BYTES, Codecs.INT, HASH);
            store.transact(transaction -> {
                chosen.forEach(key -> transaction.put(table, key, 1));
                chosen.forEach(key -> assertThat(transaction.get(table, key)).isOne());
            });
            KeyOrder order = Objects.requireNonNull(LocalStore.catalogOf(store).find("t"))
                    .order();

            assertThat(table.partition(table.partitionOf(chosen.get(0))).size()).isEqualTo(2000);
            assertThat(chosen.stream()
                            .map(key -> KeyOrder.rankOf(order.hashOf(key, 0, key.length)))
                            .distinct()
                            .count())
                    .isGreaterThan(1990);
            store.verify();
        }
    }

    @Test
    void eachTableHasItsOwnOrder() {
        try (Store one = Store.builder().open();
                Store other = Store.builder().open()) {
            assertThat(List.of(keysOf(fill(one, "a")), keysOf(fill(one, "b")), keysOf(fill(other, "a"))))
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aDirectoryKeepsItsOrdersAndReplaysThemTogether(@TempDir Path directory) {
        List<List<Integer>> orders;
        try (Store store = Store.builder().directory(directory).open()) {
            Table<Integer, Integer> checkpointed = fill(store, "a");
            store.checkpoint();
            orders = List.of(keysOf(checkpointed), keysOf(fill(store, "b")), keysOf(fill(store, "c")));
            assertThat(orders).doesNotHaveDuplicates();
        }
        try (Store store = Store.builder().directory(directory).open()) {
            assertThat(List.of(keysOf(open(store, "a")), keysOf(open(store, "b")), keysOf(open(store, "c"))))
                    .isEqualTo(orders);
            store.verify();
        }
    }

    private static Table<Integer, Integer> open(Store store, String name) {
        return store.table(name, Codecs.INT, Codecs.INT, HASH);
    }

    private static Table<Integer, Integer> fill(Store store, String name) {
        Table<Integer, Integer> table = open(store, name);
        table.putAll(IntStream.range(0, 3000).boxed().collect(Collectors.toMap(key -> key, key -> key)));
        return table;
    }

    private static List<Integer> keysOf(Table<Integer, Integer> table) {
        return table.stream().map(Map.Entry::getKey).toList();
    }

    /** Returns two words, of which the second scrambles to the state that the first has left, and so cancels it. */
    private static byte[] colliding(long first) {
        long state = Long.rotateLeft((17 * GOLDEN_RATIO) ^ (halves(first * MIX_1) * MIX_2), 29) * GOLDEN_RATIO;
        return ByteBuffer.allocate(16)
                .putLong(first)
                .putLong(divide(halves(divide(state, MIX_2)), MIX_1))
                .array();
    }

    private static long halves(long word) {
        return word ^ (word >>> 32);
    }

    private static long divide(long product, long odd) {
        return product
                * BigInteger.valueOf(odd).modInverse(BigInteger.TWO.pow(64)).longValue();
    }
}
