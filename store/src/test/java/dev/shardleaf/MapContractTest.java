package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.ConcurrentNavigableMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringSortedMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;
import junit.framework.TestResult;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs Guava's whole suite for concurrent navigable maps, as one test: reporting each case would take far longer. */
class MapContractTest {
    /** A case may hold several maps at once, so they take tables in turn. */
    private static final int TABLES = 4;

    @ParameterizedTest(name = "{0} partitions")
    @ValueSource(ints = {1, 5})
    void passesGuavasSuite(int partitions) {
        try (Store store = Store.builder().maxMemory(16 << 20).open()) {
            TestResult result = new TestResult();
            ConcurrentNavigableMapTestSuiteBuilder.using(maps(store, partitions))
                    .named("asMap")
                    .withFeatures(
                            MapFeature.GENERAL_PURPOSE,
                            CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                            CollectionFeature.KNOWN_ORDER,
                            CollectionSize.ANY)
                    .createTestSuite()
                    .run(result);

            assertThat(Stream.concat(
                                    Collections.list(result.errors()).stream(),
                                    Collections.list(result.failures()).stream())
                            .limit(5)
                            .map(failure -> failure.failedTest() + ": " + failure.trace()))
                    .isEmpty();
            assertThat(result.runCount()).isGreaterThan(33_000);
            store.verify();
        }
    }

    private static TestStringSortedMapGenerator maps(Store store, int partitions) {
        TableOptions options = TableOptions.defaults().partitions(partitions);
        return new TestStringSortedMapGenerator() {
            private int made;

            @Override
            protected SortedMap<String, String> create(Map.Entry<String, String>[] entries) {
                var map = store.table("t" + made++ % TABLES, Codecs.STRING, Codecs.STRING, options)
                        .asMap();
                map.clear();
                for (Map.Entry<String, String> entry : entries) {
                    map.put(entry.getKey(), entry.getValue());
                }
                return map;
            }
        };
    }
}
