package dev.shardleaf.infinispan;

import static dev.shardleaf.infinispan.Node.evicted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.infinispan.Cache;
import org.infinispan.commons.util.IntSet;
import org.infinispan.commons.util.IntSets;
import org.infinispan.container.versioning.NumericVersion;
import org.infinispan.metadata.EmbeddedMetadata;
import org.infinispan.metadata.Metadata;
import org.infinispan.persistence.spi.PersistenceException;
import org.infinispan.transaction.LockingMode;
import org.infinispan.transaction.TransactionMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a cache puts is what it gets, through a real cache manager. */
class EntriesTest {
    @RegisterExtension
    final Node node = new Node();

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"memory", "directory", "tree", "transactions"})
    void cacheAgreesWithAMap(String kind) {
        Cache<Object, Object> cache = node.cache("model", store -> {
            store.memory().maxCount(5);
            switch (kind) {
                case "directory" -> store.directory(directory.toString()).durability(Durability.WRITTEN);
                case "tree" -> store.index(IndexKind.TREE);
                case "transactions" ->
                    store.transaction()
                            .transactionMode(TransactionMode.TRANSACTIONAL)
                            .lockingMode(LockingMode.PESSIMISTIC);
                default -> {}
            }
        });
        Map<Object, Object> model = new HashMap<>();
        var random = new SplittableRandom(kind.hashCode());
        for (int step = 0; step < (Boolean.getBoolean("shardleaf.long") ? 100_000 : 400); step++) {
            Object key = anyObject(random);
            Object value = anyObject(random);
            switch (random.nextInt(4)) {
                case 0 -> assertThat(cache.put(key, value)).isEqualTo(model.put(key, value));
                case 1 -> assertThat(cache.remove(key)).isEqualTo(model.remove(key));
                case 2 -> assertThat(cache.get(key)).isEqualTo(model.get(key));
                default -> {
                    Map<Object, Object> batch = new HashMap<>();
                    random.ints(5).forEach(unused -> batch.put(anyObject(random), anyObject(random)));
                    cache.putAll(batch);
                    model.putAll(batch);
                }
            }
        }
        assertThat(new HashMap<>(cache)).isEqualTo(model);
        assertThat(new HashSet<>(cache.keySet())).isEqualTo(model.keySet());
        assertThat(cache.size()).isEqualTo(model.size());
        cache.clear();
        assertThat(cache.size()).isZero();
    }

    /** Objects of every form, which differ although their bytes might not. Some are about as long as a key may be. */
    private static Object anyObject(SplittableRandom random) {
        int n = random.nextInt(6);
        return switch (random.nextInt(8)) {
            case 0 -> n;
            case 1 -> (long) n;
            case 2 -> Double.longBitsToDouble(n);
            case 3 -> "\0".repeat(n);
            case 4 -> List.of("?", "\uD800", "\uD801", "\uD83D\uDE00", "é", "€").get(n);
            case 5 -> "k".repeat(1019 + n);
            case 6 -> "long".repeat(5000) + n;
            default -> new UUID(n, n);
        };
    }

    @Test
    void metadataComesBack() {
        Cache<byte[], byte[]> cache = node.cache("c", store -> {});
        Metadata metadata = new EmbeddedMetadata.Builder()
                .lifespan(9000)
                .maxIdle(7000)
                .version(new NumericVersion(42))
                .build();
        byte[] longKey = new byte[3000];
        long created = node.time.wallClockTime();
        cache.getAdvancedCache().put(longKey, new byte[] {1, 2}, metadata);
        node.time.advance(1000);

        var entry = evicted(cache).getAdvancedCache().getCacheEntry(longKey);
        assertThat(entry.getValue()).containsExactly(1, 2);
        assertThat(entry.getMetadata()).isEqualTo(metadata);
        assertThat(entry.getCreated()).isEqualTo(created);
    }

    @Test
    void valuePastTheLimitIsRefusedAndTheOldOneStays() {
        Cache<String, byte[]> cache = node.cache("c", store -> {});
        cache.put("k", new byte[] {1});

        assertThatThrownBy(() -> cache.put("k", new byte[16 << 20]))
                .isInstanceOf(PersistenceException.class)
                .hasMessageContainingAll("cache 'c'", "16,777,217");
        assertThat(evicted(cache).get("k")).containsExactly(1);
    }

    @Test
    void removedSegmentLosesItsRowsAndTakesNoneUntilItIsAdded() {
        Cache<Integer, Integer> cache = node.cache("c", store -> {});
        Map<Integer, Integer> entries = IntStream.range(0, 100).boxed().collect(Collectors.toMap(n -> n, n -> n));
        cache.putAll(entries);
        IntSet lost = IntSets.immutableRangeSet(4);
        Set<Integer> kept = new HashSet<>(entries.keySet());
        kept.removeIf(key -> lost.contains(cache.getCacheConfiguration()
                .clustering()
                .hash()
                .keyPartitioner()
                .getSegment(key)));
        assertThat(kept).hasSizeBetween(1, 99);

        Node.storeOf(cache).removeSegments(lost).toCompletableFuture().join();
        cache.putAll(entries);
        entries.forEach(cache::put);
        assertThat(new HashSet<>(evicted(cache).keySet())).isEqualTo(kept);
        assertThat(cache.getAdvancedCache().getAll(entries.keySet())).containsOnlyKeys(kept);

        Node.storeOf(cache).addSegments(lost).toCompletableFuture().join();
        assertThat(evicted(cache).size()).isEqualTo(kept.size());
        cache.putAll(entries);
        assertThat(new HashMap<>(evicted(cache))).isEqualTo(entries);
    }
}
