package dev.shardleaf.bench.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.shardleaf.bench.harness.SizeRange;
import dev.shardleaf.bench.harness.Values;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatasetTest {
    private final Dataset dataset = new Dataset(1_000, new SizeRange(140, 240));
    private final TreeMap<Long, byte[]> copy = new TreeMap<>();

    @ParameterizedTest
    @CsvSource({"100, 2000000", "140-240, 2000000", "240-540, 1282000", "800-1200, 500000"})
    void largerValuesComeInSmallerNumbers(String sizes, int entries) {
        assertThat(Dataset.standard(SizeRange.parse(sizes)).entries()).isEqualTo(entries);
    }

    @Test
    void payloadCountsKeysAndValues() {
        dataset.forEach(copy::put);

        assertThat(dataset.payloadBytes())
                .isEqualTo(copy.values().stream()
                        .mapToLong(value -> 8 + value.length)
                        .sum());
    }

    @Test
    void checkNoticesALostEntryEvenWithAnotherInItsPlace() {
        dataset.forEach(copy::put);
        dataset.check(copy::forEach);

        copy.pollFirstEntry();
        assertThatIllegalStateException().isThrownBy(() -> dataset.check(copy::forEach));

        copy.put(7L, Values.fill(new byte[dataset.valueSizes().sizeOf(7)], 7, Values.LOADED));
        assertThatIllegalStateException().isThrownBy(() -> dataset.check(copy::forEach));
    }
}
