package dev.shardleaf.infinispan;

import static dev.shardleaf.infinispan.Node.evicted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.infinispan.Cache;
import org.infinispan.commons.util.IntSets;
import org.infinispan.persistence.spi.PersistenceException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Caches that share memory or a directory, and what starting and stopping them leaves. */
class PoolTest {
    @RegisterExtension
    final Node node = new Node();

    @TempDir
    Path directory;

    @Test
    void cachesShareOneCapAndAFullOneLosesNothing() {
        Cache<Integer, String> first = node.cache("first", store -> store.maxMemory("1MiB"));
        Cache<Integer, String> second = node.cache("second", store -> store.maxMemory("1MiB"));
        Cache<Integer, String> apart = node.cache("apart", store -> store.pool("own"));
        String value = "v".repeat(100_000);
        List<Integer> acknowledged = new ArrayList<>();

        assertThatThrownBy(() -> IntStream.range(0, 11).forEach(key -> {
                    first.put(key, value);
                    acknowledged.add(key);
                }))
                .isInstanceOf(PersistenceException.class)
                .hasCauseInstanceOf(StoreFullException.class);
        assertThat(new HashMap<>(evicted(first))).isNotEmpty().containsOnlyKeys(acknowledged);
        assertThatThrownBy(() -> second.put(0, value)).hasCauseInstanceOf(StoreFullException.class);
        apart.put(0, value);

        first.stop();
        second.put(0, value);
        assertThat(evicted(second).get(0)).isEqualTo(value);
    }

    @Test
    void cachesOfOnePoolMustAgree() {
        Cache<String, String> first = node.cache("first", store -> {});

        assertThatThrownBy(() -> node.cache("second", store -> store.maxMemory("1MiB")))
                .rootCause()
                .hasMessageContainingAll("'second'", "1,048,576", "pool 'default'", "[first]", "67,108,864");
        first.put("still", "works");
    }

    @Test
    void directoryBringsEachCacheBackAndStoppingLeavesNothingOpen() {
        Set<Thread> before = shardleafThreads();
        Cache<String, String> first = node.cache("first", this::inDirectory);
        Cache<String, String> second = node.cache("second", this::inDirectory);
        first.put("k", "1", 1, TimeUnit.DAYS);
        second.put("k", "2");
        Node.storeOf(second)
                .removeSegments(IntSets.immutableRangeSet(8))
                .toCompletableFuture()
                .join();
        Store store = ShardleafStore.unwrap(first);
        assertThat(shardleafThreads()).isNotEqualTo(before);

        first.stop();
        second.stop();
        assertThatIllegalStateException().isThrownBy(store::tableNames);
        assertThat(shardleafThreads()).isSubsetOf(before);

        first.start();
        second.start();
        second.put("other", "3");
        assertThat(new HashMap<>(first)).isEqualTo(Map.of("k", "1"));
        assertThat(new HashMap<>(evicted(second))).isEqualTo(Map.of("other", "3"));
    }

    @Test
    void readOnlyCachePreloadsAndChangesNothing() {
        node.cache("c", this::inDirectory).put("k", "v");

        Cache<String, String> cache = node.restart()
                .cache("c", store -> inDirectory(store).preload(true).ignoreModifications(true));
        assertThat(cache.getAdvancedCache().getDataContainer().size()).isOne();
        cache.put("k", "changed");
        assertThat(evicted(cache).get("k")).isEqualTo("v");
    }

    @Test
    void otherSegmentsAreRefusedUnlessTheEntriesMayGo() {
        node.cache("c", this::inDirectory).put("k", "v");

        assertThatThrownBy(() -> node.restart()
                        .cache(
                                "c",
                                store -> inDirectory(store).clustering().hash().numSegments(9)))
                .rootCause()
                .hasMessageContainingAll("8 segments", "9 segments", "purge");
        assertThat(node.restart().cache("c", this::inDirectory).get("k")).isEqualTo("v");
        assertThat(node.restart()
                        .cache(
                                "c",
                                store -> inDirectory(store)
                                        .purgeOnStartup(true)
                                        .clustering()
                                        .hash()
                                        .numSegments(9))
                        .size())
                .isZero();
    }

    @Test
    void tableOfAnotherProgramIsLeftAlone() {
        try (Store store = Store.builder().directory(directory).open()) {
            store.table("c", Codecs.BYTES, Codecs.BYTES).put(new byte[1], new byte[1]);
        }

        assertThatThrownBy(() -> node.cache("c", store -> inDirectory(store).purgeOnStartup(true)))
                .rootCause()
                .hasMessageContaining("did not write");
        try (Store store = Store.builder().directory(directory).open()) {
            assertThat(store.table("c", Codecs.BYTES, Codecs.BYTES).size()).isOne();
        }
    }

    private ShardleafStoreConfigurationBuilder inDirectory(ShardleafStoreConfigurationBuilder store) {
        return store.directory(directory.toString());
    }

    private static Set<Thread> shardleafThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("shardleaf"))
                .collect(Collectors.toSet());
    }
}
