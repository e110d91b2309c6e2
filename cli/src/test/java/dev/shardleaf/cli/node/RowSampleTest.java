package dev.shardleaf.cli.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout.KeyType;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowSampleTest {
    private final RowSample sample = new RowSample();

    @Test
    void spansTheWholeStreamWithinItsBudget() {
        byte[] value = new byte[1000];
        for (long key = 0; key < 1_000_000; key++) {
            sample.offer(new KeyValue(KeyType.encode(key), value));
        }

        List<Long> keys = sample.rows().stream()
                .map(row -> ByteBuffer.wrap(row.key()).getLong())
                .toList();
        assertThat(keys.size() * value.length).isBetween(RowSample.MAX_BYTES / 3, RowSample.MAX_BYTES);
        assertThat(keys).startsWith(0L).isSorted().doesNotHaveDuplicates();
        assertThat(keys.get(keys.size() / 2)).isBetween(499_000L, 501_000L);
    }

    @Test
    void keepsOnlyTheKeyOfALargeRow() {
        sample.offer(new KeyValue(new byte[] {7}, new byte[KeyValue.MAX_VALUE_BYTES]));

        assertThat(sample.rows().get(0).key()).containsExactly(7);
        assertThat(sample.rows().get(0).value()).isEmpty();
    }
}
