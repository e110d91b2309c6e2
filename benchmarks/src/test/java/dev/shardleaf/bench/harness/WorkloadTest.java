package dev.shardleaf.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkloadTest {
    private static final int DRAWS = 100_000;

    @Test
    void keysAreDistinctAndInNoOrder() {
        long ascents = LongStream.range(0, DRAWS)
                .filter(i -> Keys.at(i) < Keys.at(i + 1))
                .count();

        assertThat(LongStream.range(0, DRAWS).map(Keys::at).distinct().count()).isEqualTo(DRAWS);
        assertThat(ascents).isBetween(49_000L, 51_000L);
    }

    @Test
    void sizesCoverTheirRangeEvenlyWithBothEnds() {
        SizeRange sizes = SizeRange.parse("140-149");
        int[] counts = new int[10];
        LongStream.range(0, DRAWS).forEach(i -> counts[sizes.sizeOf(Keys.at(i)) - 140]++);

        assertThat(Arrays.stream(counts)).allSatisfy(count -> assertThat(count).isBetween(9_500, 10_500));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8, 15, 100})
    void checkNoticesAChangeInAnyByte(int length) {
        byte[] value = Values.fill(new byte[length], 42, 3);
        Values.check(value, length, 42, 3);

        for (int offset = 0; offset < length; offset++) {
            byte[] damaged = value.clone();
            damaged[offset] ^= 1;
            assertThatIllegalStateException().isThrownBy(() -> Values.check(damaged, length, 42, 3));
        }
    }

    @Test
    void checkNoticesAMissingShortStaleOrForeignValue() {
        byte[] value = Values.fill(new byte[100], 42, 3);

        assertThatIllegalStateException().isThrownBy(() -> Values.check(null, 100, 42, 3));
        assertThatIllegalStateException().isThrownBy(() -> Values.check(Arrays.copyOf(value, 96), 100, 42, 3));
        assertThatIllegalStateException().isThrownBy(() -> Values.check(value, 100, 42, 4));
        assertThatIllegalStateException().isThrownBy(() -> Values.check(value, 100, 43, 3));
    }
}
