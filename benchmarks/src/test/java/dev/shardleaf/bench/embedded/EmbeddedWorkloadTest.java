package dev.shardleaf.bench.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.shardleaf.bench.embedded.BatchKeys.Kind;
import dev.shardleaf.bench.harness.Keys;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbeddedWorkloadTest {
    private static final int ENTRIES = 10_000;

    @ParameterizedTest
    @CsvSource({
        "SCATTERED, 0, 9000, 10000",
        "CLUSTERED, 0, 1000, 1000",
        "SCATTERED_NEW, 1000, 9000, 20000",
        "CLUSTERED_NEW, 1000, 1000, 1000"
    })
    void batchesHoldTheKindOfKeysThatTheyClaim(Kind kind, int newKeys, int leastSpan, int mostSpan) {
        NavigableSet<Long> table =
                LongStream.range(0, ENTRIES).map(Keys::at).boxed().collect(Collectors.toCollection(TreeSet::new));
        var batchKeys = new BatchKeys(ENTRIES);
        for (int batch = 0; batch < 10; batch++) {
            long[] keys = batchKeys.next(kind);
            int sizeBefore = table.size();
            Arrays.stream(keys).forEach(table::add);
            LongSummaryStatistics ends = Arrays.stream(keys).summaryStatistics();

            assertThat(keys).hasSize(BatchKeys.BATCH).doesNotHaveDuplicates();
            assertThat(table).hasSize(sizeBefore + newKeys);
            assertThat(table.subSet(ends.getMin(), true, ends.getMax(), true)).hasSizeBetween(leastSpan, mostSpan);
        }
    }

    @Test
    void onlyAStoreThatKeepsItsWritesGetsFigures() throws Exception {
        var ignoresOverwrites = new KeyValueStore() {
            private final Map<Long, byte[]> map = new HashMap<>();

            @Override
            public void put(long key, byte[] value) {
                map.putIfAbsent(key, value.clone());
            }

            @Override
            public byte[] get(long key) {
                return map.get(key);
            }
        };

        assertThat(new SingleKeyRun(new SkipListStore(), ENTRIES).measure()).containsKey(SingleKeyRun.OVERWRITE);
        assertThatIllegalStateException()
                .isThrownBy(() -> new SingleKeyRun(ignoresOverwrites, ENTRIES).measure())
                .withMessageContaining("expected version 1");
    }
}
