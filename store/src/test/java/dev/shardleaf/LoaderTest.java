package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LoaderTest {
    private static final LoaderOptions SMALL =
            LoaderOptions.defaults().bufferBytes(64 << 10).parallelism(2);

    private final Store store = Store.builder().maxMemory(256 << 20).open();

    @AfterEach
    void leavesNoThreadAndNoDamage() {
        try (store) {
            assertThat(loaderThreads()).isEmpty();
            store.verify();
        }
    }

    @ParameterizedTest(name = "{0} partitions, {1} queues, {2} bytes")
    @CsvSource({"1,1,20000", "1,3,60000", "2,4,8000000", "64,3,60000", "5,2,1"})
    void keepsEachThreadsOrder(int partitions, int queues, long budget) throws Exception {
        Table<Long, String> table = table(partitions);
        Map<Long, String> model = new ConcurrentHashMap<>();
        try (var loader = table.loader(SMALL.parallelism(queues).bufferBytes(budget))) {
            new Race()
                    .workers(4, thread -> {
                        SplittableRandom random = new SplittableRandom(thread);
                        for (int step = 0; step < 10_000; step++) {
                            long key = (random.nextLong(300) << 16) + thread;
                            if (random.nextInt(4) == 0) {
                                loader.remove(key);
                                model.remove(key);
                            } else {
                                String value = step + "x".repeat(random.nextInt(100) == 0 ? 5000 : 20);
                                loader.put(key, value);
                                model.put(key, value);
                            }
                            if (random.nextInt(500) == 0) {
                                loader.flush();
                                assertThat(table.get(key)).isEqualTo(model.get(key));
                            }
                        }
                    })
                    .finish();
        }
        assertThat(new HashMap<>(table.asMap())).isEqualTo(model);
    }

    @ParameterizedTest(name = "{0} bytes")
    @ValueSource(longs = {1, 10_000, 10_000_000})
    void isolatedKeepsTheFirstValueWhereverBuffersAreCut(long budget) {
        Table<Long, String> table = table(3);
        Map<Long, String> model = new HashMap<>(Map.of(1L, "old", 2L, "old"));
        table.putAll(model);
        SplittableRandom random = new SplittableRandom(1);
        Loader<Long, String> loader = table.loader(SMALL.isolated(true).bufferBytes(budget));
        try (loader) {
            for (int step = 0; step < 5000; step++) {
                long key = random.nextLong(1000);
                loader.put(key, "v" + step);
                model.putIfAbsent(key, "v" + step);
            }
            assertThatIllegalStateException().isThrownBy(() -> loader.remove(1L));
        }
        assertThat(new HashMap<>(table.asMap())).isEqualTo(model);
        assertThat(loader.rowsRolledBack()).isEqualTo(5000 - (model.size() - 2));
    }

    @Test
    void waitsWithinItsBudgetWhileTheTableIsBusyAndKeepsAnInterrupt() throws Exception {
        Table<Long, String> table = table(1);
        AtomicLong taken = new AtomicLong();
        Semaphore release = new Semaphore(0);
        Race race = holdKeyZero(table, release);
        Map<Integer, Thread> producer = new ConcurrentHashMap<>();
        race.workers(1, number -> {
            producer.put(number, Thread.currentThread());
            Thread.currentThread().interrupt();
            try (var loader = table.loader(SMALL.parallelism(1))) {
                for (; taken.get() < 1000; taken.incrementAndGet()) {
                    loader.put(taken.get(), "x".repeat(1000));
                }
                loader.flush();
            }
            assertThat(Thread.interrupted()).isTrue();
        });
        await(() -> taken.get() > 30 && producer.get(0).getState() == Thread.State.WAITING);
        loaderThreads().forEach(Thread::interrupt);
        Thread.sleep(200);
        long takenWhileBusy = taken.get();
        release.release();
        race.finish();
        assertThat(takenWhileBusy * 1000).isLessThanOrEqualTo(SMALL.bufferBytes());
        assertThat(table.size()).isEqualTo(1000);
    }

    @Test
    void oneLaneWritesWhileAnotherWaits() throws Exception {
        Table<Long, String> table = table(2);
        long other = LongStream.range(1, 99)
                .filter(key -> table.partitionOf(key) != table.partitionOf(0L))
                .findFirst()
                .orElseThrow();
        Semaphore release = new Semaphore(0);
        Race race = holdKeyZero(table, release);
        try (var loader = table.loader(SMALL)) {
            loader.put(0L, "waits");
            loader.put(other, "passes");
            await(() -> table.containsKey(other));
            assertThat(table.get(0L)).isEqualTo("held");
            release.release();
        }
        race.finish();
        assertThat(table.get(0L)).isEqualTo("waits");
    }

    @Test
    void anAbandonedLoaderWritesItsRowsAndRestsUntilItIsUsedAgain() {
        Table<Long, String> table = table(4);
        Loader<Long, String> loader = table.loader();
        for (int round = 1; round <= 2; round++) {
            LongStream.range(0, 100L * round).forEach(key -> loader.put(key, "v"));
            await(() -> loaderThreads().isEmpty());
            assertThat(table.size()).isEqualTo(100L * round);
        }
    }

    @Test
    void loadsTheLargestValueInItsTurn() {
        Table<Long, String> table = table(1);
        try (var loader = table.loader(SMALL)) {
            loader.put(1L, "small");
            loader.put(1L, "x".repeat(16 << 20));
        }
        assertThat(table.get(1L).length()).isEqualTo(16 << 20);
    }

    @Test
    void aBadCallFailsAlone() {
        Table<Long, String> table = table(1);
        Loader<Long, String> loader = table.loader();
        loader.put(1L, "a");
        assertThatNullPointerException().isThrownBy(() -> loader.put(2L, null));
        assertThatIllegalArgumentException().isThrownBy(() -> loader.put(2L, "\uD800"));
        for (Runnable call : List.<Runnable>of(() -> loader.put(2L, ""), loader::flush, loader::close)) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> table.invoke(9L, (key, value) -> {
                        call.run();
                        return "";
                    }))
                    .withMessageContaining("closure");
        }
        loader.put(3L, "c");
        loader.close();
        loader.close();
        assertThatIllegalStateException().isThrownBy(() -> loader.put(4L, "d"));
        assertThatIllegalStateException().isThrownBy(loader::flush);
        assertThat(table.stream()).containsExactly(Map.entry(1L, "a"), Map.entry(3L, "c"));
    }

    @Test
    void refusesOptionsOutOfRange() {
        assertThatIllegalArgumentException().isThrownBy(() -> SMALL.bufferBytes(0));
        assertThatIllegalArgumentException().isThrownBy(() -> SMALL.bufferBytes(Long.MAX_VALUE));
        assertThatIllegalArgumentException().isThrownBy(() -> SMALL.parallelism(0));
        assertThatIllegalArgumentException().isThrownBy(() -> SMALL.parallelism(257));
    }

    @Test
    void allocatesNothingPerRow() {
        Table<Long, String> table = table(4);
        Long[] keys = LongStream.range(0, 300_000).boxed().toArray(Long[]::new);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (var loader = table.loader(SMALL.bufferBytes(256 << 10))) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (Long key : keys) {
                loader.put(key, "value");
            }
            long bytes = threads.getCurrentThreadAllocatedBytes() - before;
            for (Thread thread : loaderThreads()) {
                bytes += threads.getThreadAllocatedBytes(thread.getId());
            }
            assertThat(bytes / keys.length)
                    .as("bytes for each row; an object takes 16")
                    .isLessThan(12);
        }
    }

    @Test
    void servesAHundredThousandVirtualThreads() throws Exception {
        assumeTrue(Runtime.version().feature() >= 21, "virtual threads need JDK 21");
        Table<Long, String> table = table(16);
        var threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try (var loader = table.loader(SMALL)) {
            List<Future<?>> tasks = new ArrayList<>();
            LongStream.range(0, 100_000)
                    .forEach(key -> tasks.add(threads.submit(() -> {
                        loader.put(key, "first");
                        loader.put(key, "second");
                    })));
            for (Future<?> task : tasks) {
                task.get();
            }
        }
        assertThat(table.stream().filter(row -> row.getValue().equals("second")).count())
                .isEqualTo(100_000);
    }

    /** Keeps writers out of key 0's leaf, by a closure that waits for a permit. */
    private static Race holdKeyZero(Table<Long, String> table, Semaphore release) {
        table.put(0L, "held");
        Race race = new Race()
                .workers(
                        1,
                        number -> table.invoke(0L, (key, value) -> {
                            release.acquireUninterruptibly();
                            return value;
                        }));
        await(release::hasQueuedThreads);
        return race;
    }

    private Table<Long, String> table(int partitions) {
        return store.table(
                "loaded", Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(partitions));
    }

    private static List<Thread> loaderThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("shardleaf-loader-loaded"))
                .toList();
    }

    private static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            LockSupport.parkNanos(5_000_000);
        }
    }
}
