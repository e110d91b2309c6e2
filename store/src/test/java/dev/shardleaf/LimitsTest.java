package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.LocalStore;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LimitsTest {
    private final Store store = Store.builder().maxMemory(40 << 20).open();
    private final Table<byte[], byte[]> bytes = store.table("bytes", Codecs.BYTES, Codecs.BYTES);

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void theSmallestAndLargestRowsFit() {
        byte[] largest = new byte[16 << 20];
        new SplittableRandom(1).nextBytes(largest);
        bytes.put(new byte[0], new byte[0]);
        bytes.put(new byte[1024], largest);
        assertThat(bytes.get(new byte[0])).isEmpty();
        assertThat(Arrays.equals(bytes.get(new byte[1024]), largest)).isTrue();
        assertThat(Arrays.equals(
                        bytes.getAll(List.of(new byte[1024], new byte[1024])).get(1), largest))
                .isTrue();
    }

    @Test
    void aRowPastALimitIsRefusedFirstWithItsSize() {
        assertThatThrownBy(() -> bytes.putAll(Map.of(new byte[1], new byte[1], new byte[70_000], new byte[1])))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("70,000", "1,024", "page size");
        assertThatThrownBy(() -> bytes.put(new byte[1], new byte[(16 << 20) + 1]))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("16,777,217", "16,777,216", "split");
        assertThat(bytes.size()).isZero();
    }

    @Test
    void aFullStoreKeepsEveryRowAndStillRemoves() {
        Table<Long, byte[]> table = store.table(
                "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(8));
        assertThatThrownBy(() ->
                        LongStream.range(0, 1_000_000).forEach(key -> table.put(key, Stamped.value(key, 0, 500))))
                .isInstanceOf(StoreFullException.class)
                .hasMessageContainingAll("'t'", "41,943,040", "maxMemory");
        long rows = table.size();
        assertThat(store.stats().usedBytes())
                .isEqualTo(40 << 20)
                .isEqualTo(store.stats().reservedBytes());
        assertThatThrownBy(() -> table.put(0L, new byte[9000])).isInstanceOf(StoreFullException.class);
        table.put(1L, Stamped.value(1, 1, 500));
        LongStream.range(0, rows).forEach(key -> Stamped.check(key, table.get(key)));
        store.verify();
        table.removeAll(LongStream.range(0, rows / 2).boxed().toList());
        bytes.put(new byte[1], new byte[16 << 20]);
    }

    @Test
    void aBatchFitsWhereItsOperationsInOrderWould() {
        Table<Long, byte[]> table = store.table("t", Codecs.LONG, Codecs.BYTES);
        assertThatThrownBy(() -> LongStream.range(100, 999).forEach(key -> table.put(key, new byte[200_000])))
                .isInstanceOf(StoreFullException.class);
        table.write(table.newBatch().remove(100L).remove(101L).put(1L, new byte[200_000]));
        List<Long> keys = List.copyOf(table.asMap().keySet());
        assertThat(keys).startsWith(1L, 102L);
        table.invokeAll(keys, (key, value) -> Stamped.value(key, 1, 199_990));
        Batch<Long, byte[]> batch = table.newBatch();
        keys.forEach(key -> batch.put(key, Stamped.value(key, 2, 199_980)));
        table.write(batch);
        assertThat(table.getAll(keys)).allMatch(value -> value[Long.BYTES] == 2);
    }

    @Test
    void failingEachPageAllocationOfABatchInTurnLeavesEachKeyOldOrNew() {
        Table<Long, byte[]> table = store.table(
                "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(2));
        PagePool pool = LocalStore.catalogOf(store).pool();
        Batch<Long, byte[]> batch = table.newBatch();
        LongStream.range(0, 1200).forEach(key -> batch.put(key, Stamped.value(key, 2, key % 300 == 0 ? 9000 : 60)));
        int allowed = 0;
        for (boolean failed = true; failed; allowed++) {
            table.clear();
            LongStream.range(0, 400)
                    .forEach(key -> table.put(3 * key, Stamped.value(3 * key, 1, key % 2 == 0 ? 60 : 5)));
            var left = new AtomicInteger(allowed);
            pool.beforeAllocation(() -> {
                if (left.getAndDecrement() <= 0) {
                    throw new OutOfPagesException("Planted.");
                }
            });
            failed = catchThrowable(() -> table.write(batch)) instanceof StoreFullException;
            pool.beforeAllocation(() -> {});
            for (int key = 0; key < 1200; key++) {
                byte[] value = table.get((long) key);
                assertThat(value == null ? 0 : (int) value[Long.BYTES])
                        .isEqualTo(batch.applied(key) ? 2 : key % 3 == 0 ? 1 : 0);
            }
            store.verify();
        }
        assertThat(allowed).isGreaterThan(25);
        assertThat(table.size()).isEqualTo(1200);
    }

    @Test
    void readingIntoABufferAndWritingAReusedBatchAllocateNothing() {
        byte[] key = {1};
        ByteBuffer target = ByteBuffer.allocateDirect(100);
        Batch<byte[], byte[]> batch = bytes.newBatch();
        byte[][] keys =
                IntStream.range(0, 100).mapToObj(i -> new byte[] {(byte) i}).toArray(byte[][]::new);
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocated = 0;
        for (int round = 0; round < 2; round++) {
            allocated = -threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 20_000; i++) {
                batch.clear();
                bytes.write(batch.put(keys[i % 100], key).put(key, key));
                bytes.put(keys[i % 100], key);
                bytes.get(key, target.clear());
            }
            allocated += threads.getCurrentThreadAllocatedBytes();
        }
        assertThat(allocated).isLessThan(20_000);
        assertThat(target.flip()).isEqualTo(ByteBuffer.wrap(key));
        assertThat(bytes.get(new byte[2], target)).isEqualTo(-1);
        assertThatThrownBy(() -> bytes.get(key, ByteBuffer.allocate(0))).hasMessageContaining("room for 0");
    }

    @Test
    void aCursorPutsValuesIntoABufferThatHasRoom() {
        bytes.put(new byte[] {1}, new byte[] {7, 8});
        bytes.put(new byte[] {2}, new byte[] {9, 10, 11});
        ByteBuffer target = ByteBuffer.allocate(4);
        try (Cursor<byte[], byte[]> cursor = bytes.scan()) {
            assertThatThrownBy(() -> cursor.value(target)).hasMessageContaining("not on a row");
            assertThat(cursor.next()).isTrue();
            assertThatThrownBy(() -> cursor.value(null)).hasMessage("target");
            assertThat(cursor.value(target)).isEqualTo(2);
            assertThat(cursor.next()).isTrue();
            assertThatThrownBy(() -> cursor.value(target))
                    .hasMessageContaining("3 bytes, and the buffer has room for 2");
        }
        assertThat(target.flip()).isEqualTo(ByteBuffer.wrap(new byte[] {7, 8}));
    }
}
