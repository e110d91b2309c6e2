package dev.shardleaf.infinispan;

import static dev.shardleaf.infinispan.FullStoreTest.assertKept;
import static dev.shardleaf.infinispan.FullStoreTest.overfill;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.StoreFullException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.infinispan.Cache;
import org.infinispan.configuration.cache.CacheMode;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.cache.CustomStoreConfigurationBuilder;
import org.infinispan.distribution.DistributionManager;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntry;
import org.infinispan.persistence.spi.NonBlockingStore;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a second member's store has after it joins, and what becomes of entries that it has no room for. */
@Timeout(value = 2, unit = MINUTES)
@Tag("slow")
class StateTransferTest {
    @RegisterExtension
    static final Cluster CLUSTER = new Cluster();

    private static final AtomicReference<@Nullable Runnable> BEFORE_NEXT_WRITE = new AtomicReference<>();

    @ParameterizedTest
    @EnumSource(names = {"PLAIN", "PASSIVATION", "WRITE_BEHIND", "OPTIMISTIC_XA", "PESSIMISTIC_NON_XA"})
    void joinerKeepsWhatWasWrittenWhileItsStateWasOnItsWay(Setting setting) throws Exception {
        Cache<String, String> source = CLUSTER.startFirst(replicated(setting, "8MiB"));
        source.putAll(Map.of("kept", "old", "put", "old", "removed", "old"));
        CompletableFuture<Void> stateHasCome = new CompletableFuture<>();
        CompletableFuture<Void> stateMayPass = new CompletableFuture<>();
        BEFORE_NEXT_WRITE.set(() -> {
            stateHasCome.complete(null);
            stateMayPass.join();
        });

        var joining = CLUSTER.<String, String>join(replicated(setting, "8MiB"));
        try {
            stateHasCome.get();
            source.put("put", "new");
            source.remove("removed");
        } finally {
            stateMayPass.complete(null);
        }

        assertThat(Node.evicted(joining.get()).getAdvancedCache().getAll(Set.of("kept", "put", "removed")))
                .isEqualTo(Map.of("kept", "old", "put", "new"));
    }

    @ParameterizedTest
    @EnumSource(names = {"PLAIN", "OPTIMISTIC_XA"})
    void joinerWithoutRoomForItsStateDoesNotStart(Setting setting) {
        ConfigurationBuilder roomy = replicated(setting, "32MiB");
        roomy.clustering().stateTransfer().chunkSize(60);
        Cache<Integer, String> source = CLUSTER.startFirst(roomy);
        // So many that the source is still reading its store, and cannot stop before the joiner has answered its chunk.
        List<Integer> keys = IntStream.range(0, 600).boxed().toList();
        source.putAll(keys.stream().collect(toMap(key -> key, FullStoreTest::valueOf)));
        Node.evicted(source);

        assertThatThrownBy(CLUSTER.join(replicated(setting, "1MiB"))::get)
                .hasRootCauseInstanceOf(StoreFullException.class)
                .hasMessageContaining("max-memory");
        assertKept(Node.evicted(source), keys);
        source.stop();
    }

    @ParameterizedTest
    @EnumSource(names = {"PLAIN", "PESSIMISTIC_XA"})
    void runningMemberOwnsASegmentOnlyOnceItHasRoomForIt(Setting setting) throws Exception {
        Cache<Integer, String> source = CLUSTER.startFirst(replicated(setting, "8MiB"));
        List<Integer> keys = overfill(source);
        ConfigurationBuilder small = replicated(setting, "1MiB");
        small.clustering().stateTransfer().awaitInitialTransfer(false);

        CompletableFuture<String> warning = new CompletableFuture<>();
        Logger logger = Logger.getLogger("dev.shardleaf.infinispan");
        logger.setFilter(record -> !warning.complete(record.getMessage()));
        Cache<Integer, String> member;
        try {
            member = CLUSTER.<Integer, String>join(small).get();
            assertThat(warning.get()).contains("segment 0", "max-memory");
        } finally {
            logger.setFilter(null);
        }
        DistributionManager owners = member.getAdvancedCache().getDistributionManager();
        assertThat(owners.getCacheTopology().isSegmentReadOwner(0)).isFalse();
        assertKept(Node.evicted(member), keys);

        keys.subList(20, keys.size()).forEach(source::remove);
        while (!owners.getCacheTopology().isSegmentReadOwner(0)) {
            Thread.sleep(10);
        }
        assertKept(Node.evicted(member), keys.subList(0, 20));
        assertThat(ShardleafStore.unwrap(member)
                        .table(member.getName(), Codecs.BYTES, Codecs.BYTES)
                        .size())
                .isEqualTo(20);
    }

    @ParameterizedTest
    @CsvSource({"REPL_ASYNC, PLAIN", "DIST_ASYNC, PASSIVATION", "DIST_SYNC, OPTIMISTIC_NON_XA"})
    void noAcknowledgedPutIsLostByAnotherMembersFullStore(CacheMode mode, Setting setting) throws Exception {
        ConfigurationBuilder roomy = replicated(setting, "8MiB");
        ConfigurationBuilder small = replicated(setting, "1MiB");
        List.of(roomy, small).forEach(cache -> cache.clustering().cacheMode(mode));
        Cache<Integer, String> owner = CLUSTER.startFirst(small);
        Cache<Integer, String> writer = CLUSTER.<Integer, String>join(roomy).get();

        List<Integer> acknowledged = overfill(writer);
        assertKept(Node.evicted(owner), acknowledged);
    }

    private static ConfigurationBuilder replicated(Setting setting, String maxMemory) {
        ConfigurationBuilder cache = new ConfigurationBuilder();
        cache.clustering().cacheMode(CacheMode.REPL_SYNC).hash().numSegments(1);
        cache.persistence()
                .addStore(CustomStoreConfigurationBuilder.class)
                .customStoreClass(Gate.class)
                .segmented(false)
                .writeOnly(true);
        setting.applyTo(cache.persistence()
                .addStore(ShardleafStoreConfigurationBuilder.class)
                .maxMemory(maxMemory)
                .purgeOnStartup(true));
        return cache;
    }

    /** A store that keeps nothing. It comes first, so it can hold up a write on its way to the Shardleaf store. */
    public static final class Gate implements NonBlockingStore<Object, Object> {
        @Override
        public CompletionStage<Void> start(InitializationContext context) {
            return nothing();
        }

        @Override
        public CompletionStage<Void> stop() {
            return nothing();
        }

        @Override
        public CompletionStage<MarshallableEntry<Object, Object>> load(int segment, Object key) {
            return nothing();
        }

        @Override
        public CompletionStage<Void> write(int segment, MarshallableEntry<?, ?> entry) {
            Runnable hook = BEFORE_NEXT_WRITE.getAndSet(null);
            if (hook != null) {
                hook.run();
            }
            return nothing();
        }

        @Override
        public CompletionStage<Boolean> delete(int segment, Object key) {
            return nothing();
        }

        @Override
        public CompletionStage<Void> clear() {
            return nothing();
        }

        private static <T> CompletionStage<T> nothing() {
            return CompletableFuture.completedFuture(null);
        }
    }
}
