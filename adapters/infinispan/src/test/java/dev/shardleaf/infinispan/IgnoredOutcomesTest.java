package dev.shardleaf.infinispan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import io.reactivex.rxjava3.core.Flowable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.infinispan.Cache;
import org.infinispan.commons.util.IntSet;
import org.infinispan.commons.util.IntSets;
import org.infinispan.commons.util.concurrent.CacheBackpressureFullException;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.util.concurrent.BlockingManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Infinispan carries on whatever becomes of a purge or of removing segments. Neither may leave stale entries readable. */
class IgnoredOutcomesTest {
    private static final IntSet SEGMENT = IntSets.immutableSet(0);

    @RegisterExtension
    final Node node = new Node();

    private final ShardleafStore<String, String> store = new ShardleafStore<>();
    private Executor blockingThreads = Runnable::run;
    private InitializationContext context;

    @BeforeEach
    void startWithAStaleEntry() {
        Cache<String, String> cache = node.cache("c", settings -> {});
        BlockingManager blocking =
                mock(BlockingManager.class, delegatesTo(ComponentRegistry.componentOf(cache, BlockingManager.class)));
        doReturn((Executor) task -> blockingThreads.execute(task))
                .when(blocking)
                .asExecutor(any());
        context = node.contextOf(cache, blocking);
        cache.stop();
        await(store.start(context));
        await(put("stale"));
    }

    @AfterEach
    void stop() {
        blockingThreads = Runnable::run;
        store.store().verify();
        await(store.stop());
    }

    @Test
    void purgeThatRunsLateHidesOldEntriesAndKeepsNewOnes() {
        Deque<Runnable> held = new ArrayDeque<>();
        blockingThreads = held::add;
        store.clear();
        CompletionStage<Boolean> foundStale = store.containsKey(0, "stale");
        var listedStale = Flowable.fromPublisher(store.publishKeys(SEGMENT, null))
                .contains("stale")
                .toCompletionStage();
        CompletionStage<Void> written = put("new");

        while (!held.isEmpty()) {
            held.remove().run();
        }
        await(written);
        assertThat(await(foundStale)).isFalse();
        assertThat(await(listedStale)).isFalse();
        assertThat(await(store.containsKey(0, "new"))).isTrue();
    }

    @Test
    void purgeNeedsNoBlockingThread() {
        blockingThreads = IgnoredOutcomesTest::refuse;
        store.clear();

        assertThat(await(store.containsKey(0, "stale"))).isFalse();
    }

    @Test
    void failedPurgeIsReportedByWhatFollows() {
        store.store().dropTable("c");
        store.clear();

        assertThatThrownBy(() -> await(store.load(0, "stale")))
                .hasMessageContainingAll("could not be cleared", "again");
    }

    @Test
    void segmentThatCouldNotBeRemovedComesBackEmpty() {
        blockingThreads = IgnoredOutcomesTest::refuse;
        assertThatThrownBy(() -> await(store.removeSegments(SEGMENT)))
                .hasRootCauseInstanceOf(CacheBackpressureFullException.class);

        await(store.addSegments(SEGMENT));
        assertThat(await(store.containsKey(0, "stale"))).isFalse();

        await(put("new"));
        await(store.addSegments(SEGMENT));
        assertThat(await(store.containsKey(0, "new"))).isTrue();
    }

    private CompletionStage<Void> put(String key) {
        return store.write(
                0, context.<String, String>getMarshallableEntryFactory().create(key, "v"));
    }

    private static void refuse(Runnable task) {
        throw new CacheBackpressureFullException();
    }

    private static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }
}
