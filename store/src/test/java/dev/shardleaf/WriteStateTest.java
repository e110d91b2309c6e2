package dev.shardleaf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import dev.shardleaf.internal.LocalStore;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a write holds for its own work is small, reported truly, and given back. */
@Timeout(120)
class WriteStateTest {
    private static final int PARTITIONS = 10_000;
    private static final TableOptions MANY = TableOptions.defaults().partitions(PARTITIONS);

    private final Store store = Store.builder().maxMemory(256 << 20).open();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void touchingAPartitionCostsAWriteFewBytes() {
        Table<Integer, Integer> table = store.table("t", Codecs.INT, Codecs.INT, MANY);
        var keyOfPartition = new HashMap<Integer, Integer>();
        IntStream.range(0, 200_000).forEach(key -> keyOfPartition.put(table.partitionOf(key), key));
        keyOfPartition.values().forEach(key -> table.put(key, 0));
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Batch<Integer, Integer> batch = table.newBatch();
        long before = threads.getCurrentThreadAllocatedBytes();

        keyOfPartition.values().forEach(key -> batch.put(key, 1));
        table.write(batch);

        long allocated = threads.getCurrentThreadAllocatedBytes() - before;
        assertThat(allocated / keyOfPartition.size()).isLessThan(256);
        assertThat(batch.stats().currentBytes()).isBetween(allocated / 3, allocated);
    }

    @Test
    void aLoaderHoldsABoundedAmountOnAnyNumberOfPartitionsAndNothingOnceClosed() throws Exception {
        Table<Long, byte[]> table = store.table("t", Codecs.LONG, Codecs.BYTES, MANY);
        int budget = 256 << 10;
        new Race()
                .workers(16, number -> {
                    Loader<Long, byte[]> loader = table.loader(
                            LoaderOptions.defaults().bufferBytes(budget).parallelism(1));
                    new SplittableRandom(number).longs(5000).forEach(key -> loader.put(key, new byte[100]));
                    loader.close();
                    assertThat(loader.stats().currentBytes()).isZero();
                    assertThat(loader.stats().peakBytes()).isBetween(1L, 2L * budget);
                })
                .finish();
        assertThat(table.size()).isEqualTo(80_000);
    }

    @Test
    void aClosureCannotAskALoaderThatMayBeWaitingForIt() {
        Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG);
        try (Loader<Long, Long> loader = table.loader()) {
            assertThatThrownBy(
                            () -> table.invoke(1L, (key, old) -> loader.stats().currentBytes()))
                    .isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void aBatchThatFailsAtAnyAllocationKeepsNoPage() {
        Table<Long, byte[]> table = store.table("t", Codecs.LONG, Codecs.BYTES);
        Batch<Long, byte[]> batch = table.newBatch();
        LongStream.range(0, 1500).forEach(key -> batch.put(key, new byte[100]));
        var planted = new UnsupportedOperationException("planted");
        var countdown = new AtomicInteger();
        LocalStore.catalogOf(store).pool().beforeAllocation(() -> {
            if (countdown.getAndDecrement() == 0) {
                throw planted;
            }
        });
        int failures = 0;
        for (; catchThrowable(() -> table.write(batch)) == planted; countdown.set(++failures)) {
            store.verify();
            table.clear();
        }
        assertThat(failures).isGreaterThan(45);
        assertThat(batch.stats().peakBytes()).isGreaterThan(batch.stats().currentBytes());
    }

    @Test
    void aThousandTablesOfManyPartitionsFitASmallCapAndHeap() throws Exception {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx48m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        ManyTables.class.getName())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(jvm.getInputStream().readAllBytes(), UTF_8)).isEqualToIgnoringWhitespace("1000 rows");
    }

    public static final class ManyTables {
        private ManyTables() {}

        public static void main(String[] args) {
            try (Store store = Store.builder().maxMemory(16 << 20).open()) {
                long rows = 0;
                for (int i = 0; i < 1000; i++) {
                    var table = store.table(
                            "t" + i,
                            Codecs.INT,
                            Codecs.INT,
                            TableOptions.defaults().partitions(1024));
                    table.put(i, i);
                    rows += table.stream().count();
                }
                store.compact();
                store.verify();
                System.out.println(rows + " rows");
            }
        }
    }
}
