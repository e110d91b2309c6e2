package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.ConcurrentMapTestSuiteBuilder;
import com.google.common.collect.testing.ConcurrentNavigableMapTestSuiteBuilder;
import com.google.common.collect.testing.MapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.TestStringSortedMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;
import junit.framework.TestResult;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs Guava's whole suites for concurrent maps, each as one test: reporting each case would take far longer. */
@Tag("slow")
class MapContractTest {
    /** A case may hold several maps at once, so they take tables in turn. */
    private static final int TABLES = 4;

    @ParameterizedTest(name = "{0} partitions")
    @ValueSource(ints = {1, 5})
    void passesGuavasSuite(int partitions) {
        try (Store store = Store.builder().maxMemory(16 << 20).open()) {
            assertPasses(
                    ConcurrentNavigableMapTestSuiteBuilder.using(sortedMaps(store, partitions))
                            .withFeatures(CollectionFeature.KNOWN_ORDER),
                    33_000);
            store.verify();
        }
    }

    @ParameterizedTest(name = "{0} partitions")
    @ValueSource(ints = {1, 256})
    void aHashTablePassesGuavasSuiteForConcurrentMaps(int partitions) {
        try (Store store = Store.builder().maxMemory(16 << 20).open()) {
            Maps maps = new Maps(
                    store, TableOptions.defaults().index(IndexKind.HASH).partitions(partitions));
            assertPasses(
                    ConcurrentMapTestSuiteBuilder.using(new TestStringMapGenerator() {
                        @Override
                        protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                            return maps.create(entries);
                        }
                    }),
                    900);
            store.verify();
        }
    }

    private static void assertPasses(MapTestSuiteBuilder<String, String> suite, int leastCases) {
        TestResult result = new TestResult();
        suite.named("asMap")
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE, CollectionFeature.SUPPORTS_ITERATOR_REMOVE, CollectionSize.ANY)
                .createTestSuite()
                .run(result);
        assertThat(Stream.concat(
                                Collections.list(result.errors()).stream(),
                                Collections.list(result.failures()).stream())
                        .limit(5)
                        .map(failure -> failure.failedTest() + ": " + failure.trace()))
                .isEmpty();
        assertThat(result.runCount()).isGreaterThan(leastCases);
    }

    private static TestStringSortedMapGenerator sortedMaps(Store store, int partitions) {
        Maps maps = new Maps(store, TableOptions.defaults().partitions(partitions));
        return new TestStringSortedMapGenerator() {
            @Override
            protected SortedMap<String, String> create(Map.Entry<String, String>[] entries) {
                return maps.create(entries);
            }
        };
    }

    private static final class Maps {
        private final Store store;
        private final TableOptions options;
        private int made;

        Maps(Store store, TableOptions options) {
            this.store = store;
            this.options = options;
        }

        SortedMap<String, String> create(Map.Entry<String, String>[] entries) {
            var map = store.table("t" + made++ % TABLES, Codecs.STRING, Codecs.STRING, options)
                    .asMap();
            map.clear();
            for (Map.Entry<String, String> entry : entries) {
                map.put(entry.getKey(), entry.getValue());
            }
            return map;
        }
    }
}
