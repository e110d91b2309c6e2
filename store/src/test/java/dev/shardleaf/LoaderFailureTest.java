package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However a load ends, each row that it took is either in the table or reported. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LoaderFailureTest {
    private static final LoaderOptions SMALL =
            LoaderOptions.defaults().bufferBytes(100_000).parallelism(3);

    @ParameterizedTest(name = "{0} partitions, isolated: {1}")
    @CsvSource({"1,false", "8,false", "1,true", "8,true"})
    void aFullStoreAccountsForEveryRow(int partitions, boolean isolated) {
        try (Store store = Store.builder().maxMemory(1 << 20).open()) {
            Table<Long, String> table = table(store, partitions);
            Map<Long, List<String>> taken = new HashMap<>();
            SplittableRandom random = new SplittableRandom(partitions);
            Loader<Long, String> loader = table.loader(SMALL.isolated(isolated));
            Throwable failure = catchThrowable(() -> {
                try (loader) {
                    for (int step = 0; step < 1_000_000; step++) {
                        long key = random.nextLong(20_000) << 16;
                        String value = step + "x".repeat(random.nextInt(200));
                        loader.put(key, value);
                        taken.computeIfAbsent(key, same -> new ArrayList<>()).add(value);
                    }
                }
            });

            assertThat(failure).isInstanceOf(StoreFullException.class);
            PartialLoadException report = reportOf(failure);
            assertThat(report.unwrittenKeys()).isNotEmpty();
            report.unwrittenKeys().stream().map(taken::get).forEach(values -> values.remove(values.size() - 1));
            taken.values().removeIf(List::isEmpty);
            assertThat(table.size()).isEqualTo(taken.size());
            taken.forEach((key, values) ->
                    assertThat(table.get(key)).isEqualTo(values.get(isolated ? 0 : values.size() - 1)));
            assertThat(report.appliedRows())
                    .isEqualTo(taken.values().stream().mapToInt(List::size).sum());
            assertThat(loader.rowsRolledBack()).isEqualTo(isolated ? report.appliedRows() - table.size() : 0);
            store.verify();
        }
    }

    @Test
    void aRowTooLargeToBufferFailsAsABatchDoes() {
        try (Store store = Store.builder().maxMemory(1 << 20).open()) {
            Table<Long, String> table = table(store, 1);
            Loader<Long, String> loader = table.loader(SMALL);
            loader.put(1L, "fits");
            Runnable overfill = () -> loader.put(2L, "x".repeat(2 << 20));
            for (Runnable call : List.of(overfill, loader::flush, loader::close)) {
                assertThatThrownBy(call::run).isInstanceOfSatisfying(StoreFullException.class, full -> {
                    assertThat(reportOf(full).appliedRows()).isEqualTo(1);
                    assertThat(reportOf(full).unwrittenKeys()).isEmpty();
                });
            }
            assertThat(table.stream()).containsExactly(Map.entry(1L, "fits"));
            store.verify();
        }
    }

    @Test
    void aRefusedPartitionIsReportedByEachCallAndOneClose() {
        try (Store store = Store.builder().open()) {
            Table<Long, String> table = table(store, 1);
            table.partition(0).drop();
            Loader<Long, String> loader = table.loader();
            loader.put(7L, "lost");
            for (Runnable call : List.<Runnable>of(loader::flush, () -> loader.put(8L, ""), loader::close)) {
                assertThatThrownBy(call::run).isInstanceOfSatisfying(PartitionStateException.class, refusal -> {
                    assertThat(refusal.state()).isEqualTo(PartitionState.EVICTED);
                    assertThat(reportOf(refusal).unwrittenKeys()).containsExactly(7L);
                });
            }
            loader.close();
            store.verify();
        }
    }

    @RepeatedTest(10)
    void closingTheStoreEndsEveryCaller() throws Exception {
        Store store = Store.builder().open();
        Loader<Long, String> loader = table(store, 4).loader(SMALL);
        long taken = putUntilClosed(loader, store::close).size();

        Throwable failure = catchThrowable(loader::close);
        if (failure != null) { // Otherwise all rows were written before the store closed.
            assertThat(failure).isInstanceOf(IllegalStateException.class).hasMessageContaining("store is closed");
            assertThat(reportOf(failure).appliedRows()
                            + reportOf(failure).unwrittenKeys().size())
                    .isEqualTo(taken);
        }
    }

    @RepeatedTest(10)
    void aPutThatRacesWithCloseIsWrittenOrRefused() throws Exception {
        try (Store store = Store.builder().open()) {
            Table<Long, String> table = table(store, 4);
            Loader<Long, String> loader = table.loader(SMALL);
            AtomicLong sizeAtClose = new AtomicLong();
            Queue<Long> taken = putUntilClosed(loader, () -> {
                loader.close();
                sizeAtClose.set(table.size());
            });
            assertThat(table.getAll(List.copyOf(taken))).doesNotContainNull().hasSize(sizeAtClose.intValue());
            store.verify();
        }
    }

    /** Has threads put rows of all sizes, closes something under them, and returns the keys that were taken. */
    private static Queue<Long> putUntilClosed(Loader<Long, String> loader, Runnable close) throws Exception {
        Queue<Long> taken = new ConcurrentLinkedQueue<>();
        CountDownLatch underWay = new CountDownLatch(3000);
        Race race = new Race()
                .workers(
                        6,
                        thread -> assertThatThrownBy(() -> {
                                    for (long key = thread; ; key += 6) {
                                        loader.put(key, "x".repeat(key % 601 == 0 ? 10_000 : 50));
                                        taken.add(key);
                                        underWay.countDown();
                                    }
                                })
                                .isInstanceOf(IllegalStateException.class));
        underWay.await();
        close.run();
        race.finish();
        return taken;
    }

    private static PartialLoadException reportOf(Throwable failure) {
        return PartialLoadException.attachedTo(failure).orElseThrow();
    }

    private static Table<Long, String> table(Store store, int partitions) {
        return store.table(
                "t", Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(partitions));
    }
}
