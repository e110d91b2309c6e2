package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StoreTest {
    private static final TableOptions FOUR = TableOptions.defaults().partitions(4);

    private final Store store = Store.builder().maxMemory(16 << 20).open();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void aTableIsOpenedOnlyAsWhatItIs() {
        store.table("t", Codecs.LONG, Codecs.STRING, FOUR).put(1L, "one");
        assertThat(store.table("t", Codecs.LONG, Codecs.STRING).options()).isEqualTo(FOUR);
        assertThatThrownBy(() -> store.table("t", Codecs.LONG, Codecs.STRING, FOUR.partitions(8)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("partition count 4, not 8");
        assertThatThrownBy(() -> store.table("t", Codecs.INT, Codecs.STRING))
                .hasMessageContaining("key codec LONG, not INT");
        assertThat(store.tableNames()).containsExactly("t");
        assertThat(List.of(store.dropTable("t"), store.dropTable("t"))).containsExactly(true, false);
        assertThat(store.table("t", Codecs.INT, Codecs.INT).size()).isZero();
    }

    @Test
    void whatAUsersCodecWroteIsReadByNoBuiltInOneButBytes() {
        Codec<Double> doubles = Codec.of(
                number -> ByteBuffer.allocate(8).putDouble(number).array(),
                bytes -> ByteBuffer.wrap(bytes).getDouble());
        store.table("t", doubles, doubles).put(1.5, 2.5);
        for (Codec<?> other : List.of(Codecs.LONG, Codecs.INT, Codecs.STRING, Codecs.UUID)) {
            assertThatThrownBy(() -> store.table("t", other, doubles))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("key codec of a user's own");
            assertThatThrownBy(() -> store.table("t", doubles, other)).hasMessageContaining("value codec");
        }
        assertThat(store.table("t", Codecs.BYTES, Codecs.BYTES).get(doubles.toBytes(1.5)))
                .isEqualTo(doubles.toBytes(2.5));
    }

    @Test
    void unusedPartitionsHoldNoPage() {
        Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG, FOUR.partitions(65_536));
        assertThat(store.stats().reservedBytes()).isZero();
        table.put(1L, 1L);
        assertThat(store.stats().usedBytes()).isEqualTo(2 * 4096);
    }

    @Test
    void aRefusedBatchAppliesNothingAndNamesThePartition() {
        Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG, FOUR);
        var entries = new HashMap<Long, Long>();
        LongStream.range(0, 100).forEach(key -> entries.put(key, key));
        table.partition(3).drop();
        assertThatThrownBy(() -> table.putAll(entries))
                .isInstanceOf(PartitionStateException.class)
                .hasMessageContainingAll("Partition 3", "EVICTED", "own()");
        assertThatThrownBy(() -> table.getAll(List.copyOf(entries.keySet())))
                .isInstanceOf(PartitionStateException.class);
        assertThat(table.size()).isZero();
        table.partition(3).own();
        table.putAll(entries);
        long inFirst = table.partition(0).size();
        table.partition(0).drop();
        assertThat(table.size()).isEqualTo(100 - inFirst).isLessThan(100);
    }

    @Test
    void aTableCanStartWithNothingOwned() {
        Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG, FOUR.startOwning(false));
        assertThat(table.partition(0).state()).isEqualTo(PartitionState.EVICTED);
        assertThatThrownBy(() -> table.get(1L)).isInstanceOf(PartitionStateException.class);
        assertThat(table.scan().next()).isFalse();
    }

    @Test
    void aDigestDependsOnContentAlone() {
        try (Store other = Store.builder().pageSize(512).open()) {
            Table<String, String> first = store.table("t", Codecs.STRING, Codecs.STRING);
            Table<String, String> second = other.table("u", Codecs.STRING, Codecs.STRING);
            first.putAll(Map.of("a", "x".repeat(900), "b", "2", "c", "3"));
            second.putAll(Map.of("c", "old", "b", "2", "gone", ""));
            second.putAll(Map.of("c", "3", "a", "x".repeat(900)));
            second.remove("gone");
            assertThat(second.partition(0).digest())
                    .isEqualTo(first.partition(0).digest());
            second.putAll(Map.of("b", "3", "c", "2"));
            assertThat(second.partition(0).digest())
                    .isNotEqualTo(first.partition(0).digest());
            other.verify();
        }
    }

    @Test
    void badArgumentsAreRefusedWithTheirCure() {
        Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG);
        Stream.<Runnable>of(
                        () -> Store.builder().pageSize(5000),
                        () -> Store.builder().maxMemory(100).open(),
                        () -> FOUR.partitions(0),
                        () -> store.table("", Codecs.LONG, Codecs.LONG),
                        () -> table.partition(1),
                        () -> table.scan(2L, 1L),
                        () -> table.write(
                                store.table("u", Codecs.LONG, Codecs.LONG).newBatch()))
                .forEach(call -> assertThatThrownBy(call::run).isInstanceOf(IllegalArgumentException.class));
        assertThatThrownBy(() -> table.put(1L, null)).isInstanceOf(NullPointerException.class);
        assertThatThrownBy(() -> table.get(null)).isInstanceOf(NullPointerException.class);
    }
}
