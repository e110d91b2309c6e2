package dev.shardleaf.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.row.RowBuffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowBatchTest {
    private static final byte[] ALPHABET = {0, 0, 1, 127, -128, -1};

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void sortIsStableAndUnsigned(long seed) {
        var random = new SplittableRandom(seed);
        var batch = RowBatch.create();
        var model = new ArrayList<byte[][]>();
        for (int row = 0, rows = 1 << (2 * seed - 2); row < rows; row++) {
            byte[] key = new byte[random.nextInt(20)];
            for (int i = random.nextInt(10); i < key.length; i++) {
                key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
            }
            byte[] value = ByteBuffer.allocate(4).putInt(row).array();
            batch.put(key, value);
            model.add(new byte[][] {key, value});
        }
        batch.sort();
        model.sort((a, b) -> Arrays.compareUnsigned(a[0], b[0]));
        for (int row = 0; row < model.size(); row++) {
            assertThat(new byte[][] {batch.key(row), batch.value(row)}).isDeepEqualTo(model.get(row));
        }
    }

    @ParameterizedTest
    @CsvSource({"0,0", "255,65535", "256,0", "0,65536", "8192,16777216"})
    void keepsRowsOnBothSidesOfTheWideHeader(int keyLength, int valueLength) {
        byte[] key = new byte[keyLength];
        byte[] value = new byte[valueLength];
        new SplittableRandom(1).nextBytes(key);
        new SplittableRandom(2).nextBytes(value);
        var batch = RowBatch.create().put(key, value).remove(key);
        assertThat(batch.key(0)).isEqualTo(key).isEqualTo(batch.key(1));
        assertThat(Arrays.equals(batch.value(0), value)).isTrue();
        assertThat(List.of(batch.isRemoval(0), batch.isRemoval(1))).containsExactly(false, true);
    }

    @Test
    void refusesRowsPastTheLimits() {
        var batch = RowBatch.create();
        assertThatThrownBy(() -> batch.remove(new byte[8193])).hasMessageContaining("key is 8,193 bytes");
        assertThatThrownBy(() -> batch.put(new byte[0], new byte[(16 << 20) + 1]))
                .hasMessageContaining("16,777,216");
        assertThat(batch.size()).isZero();
    }

    @Test
    void refusesEveryTruncationOfUntrustedRows() {
        RowBuffer source = new RowBuffer().put(new byte[300], new byte[5]);
        for (int length = 1; length < source.bytes(); length++) {
            var target = new RowBuffer();
            int at = target.reserve(length);
            System.arraycopy(source.array(), 0, target.array(), at, length);
            int cut = length;
            assertThatThrownBy(() -> target.commitUntrusted(cut)).isInstanceOf(IllegalArgumentException.class);
            assertThat(target.size()).isZero();
        }
    }
}
