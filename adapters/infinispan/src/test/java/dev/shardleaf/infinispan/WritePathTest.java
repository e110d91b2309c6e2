package dev.shardleaf.infinispan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import io.reactivex.rxjava3.core.Flowable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.infinispan.Cache;
import org.infinispan.commons.util.concurrent.CacheBackpressureFullException;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntry;
import org.infinispan.persistence.support.SingleSegmentPublisher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The queue and the writer, with the test in the place of the blocking threads. */
class WritePathTest {
    @RegisterExtension
    final Node node = new Node();

    private final Cache<String, String> cache =
            node.cache("c", store -> store.maxMemory("1MiB").clustering().hash().numSegments(1));
    private final Store store = ShardleafStore.unwrap(cache);
    private final Table<byte[], byte[]> table = store.table("c", Codecs.BYTES, Codecs.BYTES);
    private final InitializationContext context = node.contextOf(cache);

    /** All long keys collide. */
    private final EntryFormat<String, String> format =
            new EntryFormat<>(context, table.maxKeyBytes(), key -> new byte[32]);

    private final BatchWriter writer = new BatchWriter(store, table);
    private final Deque<Runnable> blockingThreads = new ArrayDeque<>();
    private final List<Integer> turnSizes = new ArrayList<>();
    private final WriteQueue queue = new WriteQueue(
            writes -> {
                turnSizes.add(writes.size());
                writer.write(writes);
            },
            blockingThreads::add);

    @Test
    void writesInFlightAreOneBatchInTheirOrderUpToATask() {
        List<CompletionStage<Void>> stages = List.of(
                queue.write(List.of(put("cleared", "v"))),
                queue.run(table::clear),
                queue.write(List.of(put("a", "first"))),
                queue.write(List.of(put("b", "v"), put("a", "second"))),
                queue.write(List.of(Write.removal(format, 0, "b"))));
        assertThat(stages).allSatisfy(stage -> assertThat(stage).isNotDone());
        assertThat(table.size()).isZero();

        runBlockingThreads();
        assertThat(stages).allSatisfy(stage -> assertThat(stage).isCompleted());
        assertThat(turnSizes).containsExactly(1, 4);
        assertThat(new HashMap<>(cache)).isEqualTo(Map.of("a", "second"));
    }

    @Test
    void eachWriteOfABatchHasItsOwnOutcome() {
        List<Write> writes = List.of(
                put("a", "v"),
                put("no room", "v".repeat(1_040_000)),
                put("b", "v"),
                put("too large", "v".repeat(16 << 20)),
                put("c", "v"));

        writer.write(writes);
        assertThat(writes)
                .extracting(write -> write.failure == null
                        ? "done"
                        : write.failure.getClass().getSimpleName())
                .containsExactly("done", "StoreFullException", "done", "IllegalArgumentException", "done");
        assertThat(new HashSet<>(cache.keySet())).containsExactlyInAnyOrder("a", "b", "c");
    }

    @Test
    void whoeverHearsOfAWriteMayWaitForAnother() {
        CompletionStage<Boolean> secondDone = queue.write(List.of(put("a", "v")))
                .thenApply(done -> {
                    CompletionStage<Void> second = queue.write(List.of(put("b", "v")));
                    runBlockingThreads();
                    return second.toCompletableFuture().isDone();
                });

        runBlockingThreads();
        assertThat(secondDone).isCompletedWithValue(true);
    }

    @Test
    void whoeverHearsOfAWriteMayWaitForALaterOneOfItsBatch() {
        CompletableFuture<Void> allQueued = new CompletableFuture<>();
        WriteQueue threaded = new WriteQueue(writer::write, task -> new Thread(task).start());
        CompletionStage<Void> holdUp = threaded.run(allQueued::join);
        CompletableFuture<Void> lastDone = new CompletableFuture<>();
        CompletionStage<Void> first = threaded.write(List.of(put("a", "v"))).thenRun(lastDone::join);
        CompletionStage<Void> second = threaded.write(List.of(put("b", "v"))).thenRun(lastDone::join);
        CompletionStage<Void> last = threaded.write(List.of(put("c", "v"))).thenRun(() -> lastDone.complete(null));

        allQueued.complete(null);
        try {
            assertThat(List.of(holdUp, first, second, last))
                    .allSatisfy(stage -> assertThat(stage).succeedsWithin(Duration.ofSeconds(10)));
        } finally {
            lastDone.complete(null);
        }
    }

    @Test
    void whoeverHearsOfAWriteMayWaitForAnotherTurnThatAFullPoolLeftToItsThread() {
        AtomicBoolean full = new AtomicBoolean();
        WriteQueue threaded = new WriteQueue(writes -> {}, task -> {
            if (full.getAndSet(false)) {
                task.run();
            } else {
                new Thread(task).start();
            }
        });
        CompletableFuture<Void> allQueued = new CompletableFuture<>();
        CompletableFuture<Void> firstHeard = new CompletableFuture<>();
        CompletableFuture<Void> secondHeard = new CompletableFuture<>();
        CompletionStage<Void> first = threaded.run(allQueued::join).thenRun(() -> {
            firstHeard.complete(null);
            secondHeard.join();
        });
        CompletionStage<Void> second = threaded.write(List.of()).thenRun(() -> {
            secondHeard.complete(null);
            firstHeard.join();
        });

        full.set(true);
        allQueued.complete(null);
        try {
            assertThat(List.of(first, second))
                    .allSatisfy(stage -> assertThat(stage).succeedsWithin(Duration.ofSeconds(10)));
        } finally {
            firstHeard.complete(null);
            secondHeard.complete(null);
        }
    }

    @Test
    void longBatchCompletesWhenAFullPoolMakesTheCallerRun() {
        WriteQueue inline = new WriteQueue(writes -> {}, Runnable::run);
        List<CompletionStage<Void>> stages = new ArrayList<>();

        assertThat(inline.run(() -> {
                    while (stages.size() < 20_000) {
                        stages.add(inline.write(List.of()));
                    }
                }))
                .isCompleted();
        assertThat(stages).allMatch(stage -> stage.toCompletableFuture().isDone());
    }

    @Test
    void manyTurnsCompleteWhenAFullPoolMakesTheCallerRun() {
        WriteQueue inline = new WriteQueue(writes -> {}, Runnable::run);
        List<CompletionStage<Void>> stages = new ArrayList<>();

        stages.add(inline.run(() -> {
            for (int i = 0; i < 100_000; i++) {
                stages.add(inline.run(() -> {}));
            }
        }));

        assertThat(stages).allMatch(stage -> stage.toCompletableFuture().isDone());
        assertThat(stages).noneMatch(stage -> stage.toCompletableFuture().isCompletedExceptionally());
    }

    @Test
    void closingTaskRunsOnceWithOrWithoutAThread() {
        List<String> runs = new ArrayList<>();
        WriteQueue refused = new WriteQueue(writes -> {}, task -> {
            throw new CacheBackpressureFullException();
        });
        WriteQueue served = new WriteQueue(writes -> {}, Runnable::run);

        assertThat(refused.runEvenIfRefused(() -> runs.add("refused"))).isCompleted();
        assertThat(served.runEvenIfRefused(() -> {
                    runs.add("served");
                    throw new IllegalStateException("The disk has failed.");
                }))
                .isCompletedExceptionally();

        assertThat(runs).containsExactly("refused", "served");
    }

    @Test
    void queueGoesOnAfterARefusedThreadAndAFailedTask() {
        AtomicBoolean busy = new AtomicBoolean(true);
        WriteQueue refusedOnce = new WriteQueue(writer::write, task -> {
            if (busy.getAndSet(false)) {
                throw new CacheBackpressureFullException(); // What a non-blocking thread gets from a full pool.
            }
            task.run();
        });

        assertThat(refusedOnce.write(List.of(put("a", "v")))).isCompletedExceptionally();
        assertThat(refusedOnce.run(() -> table.partition(-1))).isCompletedExceptionally();
        assertThat(refusedOnce.write(List.of(put("b", "v")))).isCompleted();
        assertThat(new HashSet<>(cache.keySet())).containsExactly("b");
    }

    @Test
    void queueGoesOnAfterThePoolCouldNotStartAThread() {
        AtomicBoolean exhausted = new AtomicBoolean();
        WriteQueue starved = new WriteQueue(writes -> {}, task -> {
            if (exhausted.get()) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            blockingThreads.add(task);
        });
        List<CompletionStage<Void>> written = List.of(starved.write(List.of()), starved.write(List.of()));
        CompletionStage<Void> refused = starved.run(() -> {});

        exhausted.set(true);
        assertThatCode(this::runBlockingThreads).doesNotThrowAnyException();
        assertThat(written).allSatisfy(stage -> assertThat(stage).isCompleted());
        assertThat(refused).isCompletedExceptionally();
        assertThat(starved.runEvenIfRefused(() -> {})).isCompleted();
    }

    @Test
    void longKeyNeverReachesTheEntryOfAnotherWithItsDigest() {
        String mine = "m".repeat(2000);
        String other = "o".repeat(2000);
        ShardleafStore<String, String> colliding = new ShardleafStore<>(key -> new byte[32]);
        cache.stop();
        colliding.start(context).toCompletableFuture().join();
        try {
            var both = Flowable.just(entry(mine, "mine"), entry(other, "other"));
            assertThat(colliding.batch(1, Flowable.empty(), Flowable.just(SingleSegmentPublisher.singleSegment(both))))
                    .isCompletedExceptionally();
            assertThat(colliding.write(0, entry(other, "other"))).isCompletedExceptionally();
            assertThat(colliding.load(0, other)).isCompletedWithValue(null);
            assertThat(colliding.containsKey(0, other)).isCompletedWithValue(false);
            assertThat(colliding.delete(0, other)).isCompletedWithValue(false);
            assertThat(colliding.load(0, mine).thenApply(MarshallableEntry::getValue))
                    .isCompletedWithValue("mine");

            assertThat(colliding.delete(0, mine)).isCompletedWithValue(true);
            assertThat(colliding.write(0, entry(other, "other"))).isCompleted();
            colliding.store().verify();
        } finally {
            colliding.stop().toCompletableFuture().join();
        }
    }

    @Test
    void transferGivesWayToWritesThatSucceededWhileItsSegmentArrives() {
        AtomicBoolean arriving = new AtomicBoolean(true);
        Arrivals arrivals = new Arrivals(writer::write, 1, segment -> arriving.get());

        arrivals.write(
                List.of(put("put", "new"), Write.removal(format, 0, "removed"), put("failed", "v".repeat(1 << 20))));
        arrivals.write(List.of(
                transferred("put"),
                transferred("removed"),
                transferred("failed"),
                transferred("later"),
                put("later", "new")));
        assertThat(new HashMap<>(cache)).isEqualTo(Map.of("put", "new", "failed", "old", "later", "new"));

        arrivals.clearing(table::clear).run();
        arrivals.write(List.of(transferred("cleared")));
        assertThat(table.size()).isZero();

        arriving.set(false);
        arrivals.forgetArrived();
        Runnable purgeBeforeJoining = arrivals.clearing(table::clear);
        arriving.set(true);
        purgeBeforeJoining.run();
        arrivals.write(List.of(transferred("put")));
        assertThat(cache.get("put")).isEqualTo("old");
    }

    @Test
    void transferNeverOvertakesALaterWriteBecauseAnotherSegmentArrives() {
        List<Write> applied = new ArrayList<>();
        Arrivals arrivals = new Arrivals(applied::addAll, 2, segment -> segment == 1);
        Write newer = put("k", "new");

        arrivals.write(List.of(transferred("k"), newer, Write.removal(format, 1, "elsewhere")));
        assertThat(applied).filteredOn(write -> write.segment() == 0).endsWith(newer);
    }

    private Write transferred(String key) {
        Write write = put(key, "old");
        write.transferred = true;
        return write;
    }

    private Write put(String key, String value) {
        return Write.put(format, 0, entry(key, value));
    }

    private MarshallableEntry<String, String> entry(String key, String value) {
        return context.<String, String>getMarshallableEntryFactory().create(key, value);
    }

    private void runBlockingThreads() {
        while (!blockingThreads.isEmpty()) {
            blockingThreads.remove().run();
        }
    }
}
