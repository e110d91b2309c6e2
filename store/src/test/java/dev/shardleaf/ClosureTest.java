package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ClosureTest {
    private final Store store = Store.builder().maxMemory(64 << 20).open();
    private final Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void anErrorReachesTheCallerAndSaysWhatWasApplied() throws Exception {
        var planted = new OutOfMemoryError("planted");
        Throwable thrown = catchThrowable(() -> table.invokeAll(List.of(3L, 1L, 2L), (key, value) -> {
            if (key == 2) {
                throw planted;
            }
            return "x".repeat(9000);
        }));
        assertThat(thrown).isSameAs(planted);
        assertThat(PartialBatchException.attachedTo(thrown).orElseThrow().appliedKeys())
                .containsExactly(1L);
        new Race().workers(1, number -> assertThat(table.remove(1L)).isTrue()).finish();
        assertThat(store.stats().usedBytes()).isZero();
    }

    @Test
    void aCodecThatThrowsHalfWayLeavesNothing() {
        var planted = new AssertionError("planted");
        Table<Long, String> fragile = store.table("t", Codecs.LONG, new Codec<>() {
            @Override
            public void encode(String value, ByteSink sink) {
                sink.putUtf8(value);
                check(value);
            }

            @Override
            public String decode(byte[] bytes, int offset, int length) {
                return check(Codecs.STRING.decode(bytes, offset, length));
            }

            private String check(String value) {
                if (value.equals("bad")) {
                    throw planted;
                }
                return value;
            }
        });
        table.put(9L, "bad");
        Batch<Long, String> batch = fragile.newBatch().put(1L, "good");
        assertThatThrownBy(() -> batch.put(2L, "bad")).isSameAs(planted);
        assertThatThrownBy(() -> fragile.putAll(Map.of(3L, "good", 4L, "bad"))).isSameAs(planted);
        assertThatThrownBy(() -> fragile.invoke(5L, (key, value) -> "bad")).isSameAs(planted);
        assertThatThrownBy(() -> fragile.invoke(9L, (key, value) -> "good")).isSameAs(planted);
        fragile.write(batch.put(6L, "fine"));
        assertThat(table.getAll(List.of(1L, 2L, 3L, 4L, 5L, 6L, 9L)))
                .containsExactly("good", null, null, null, null, "fine", "bad");
    }

    @Test
    void aClosureMayReadButNothingThatCouldWaitOnIt() {
        table.put(1L, "one");
        List<Runnable> refused = List.of(
                () -> table.put(2L, "x"),
                () -> table.invoke(1L, (key, value) -> "x"),
                () -> table.removeRange(Range.all()),
                table::clear,
                () -> table.partition(0).drop(),
                () -> store.dropTable("t"),
                store::verify,
                store::close);
        String result = table.invoke(1L, (key, value) -> {
            refused.forEach(call -> assertThatThrownBy(call::run)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closure"));
            return table.get(1L) + table.getAll(List.of(1L)) + table.scan().next();
        });
        assertThat(result).isEqualTo("one[one]true").isEqualTo(table.get(1L));
    }

    @Test
    void anUnchangedValueWritesNothing() {
        table.put(1L, "one");
        table.invokeAll(List.of(1L, 2L), (key, value) -> value);
        assertThat(table.partition(0).position()).isEqualTo(1);
    }

    @Test
    void anInterruptedWaiterKeepsItsFlagAndItsTurn() throws Exception {
        table.put(1L, "a");
        var inside = new Semaphore(0);
        var release = new Semaphore(0);
        Race race = new Race()
                .workers(
                        1,
                        number -> table.invoke(1L, (key, value) -> {
                            inside.release();
                            release.acquireUninterruptibly();
                            return value + "b";
                        }));
        inside.acquire();
        var flagKept = new AtomicBoolean();
        Thread waiter = new Thread(() -> {
            table.invoke(1L, (key, value) -> value + "c");
            flagKept.set(Thread.currentThread().isInterrupted());
        });
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) {
            LockSupport.parkNanos(100_000);
        }
        waiter.interrupt();
        assertThat(table.get(1L)).as("a reader does not wait for the closure").isEqualTo("a");
        release.release();
        waiter.join();
        race.finish();
        assertThat(flagKept).isTrue();
        assertThat(table.get(1L)).isEqualTo("abc");
    }

    @Test
    void aHundredThousandVirtualThreadsSleepInTheirClosures() throws Exception {
        assumeTrue(Runtime.version().feature() >= 21, "virtual threads need JDK 21");
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "2");
        System.setProperty("jdk.virtualThreadScheduler.maxPoolSize", "2");
        Table<Long, Long> counts = store.table(
                "counts", Codecs.LONG, Codecs.LONG, TableOptions.defaults().partitions(1024));
        var threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        var tasks = LongStream.range(0, 100_000)
                .mapToObj(id -> threads.submit(() -> counts.invoke(id / 2, (key, count) -> {
                    LockSupport.parkNanos(10_000_000);
                    return count == null ? 1 : count + 1;
                })))
                .toList();
        for (Future<Long> task : tasks) {
            task.get();
        }
        threads.shutdown();
        assertThat(counts.getAll(LongStream.range(0, 50_000).boxed().toList())).containsOnly(2L);
    }
}
