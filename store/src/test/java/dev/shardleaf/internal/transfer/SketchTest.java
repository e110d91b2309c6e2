package dev.shardleaf.internal.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SketchTest {
    private final SplittableRandom random = new SplittableRandom(1);

    @ParameterizedTest
    @CsvSource({"0, 8", "1, 0", "1, 8", "3, 8", "20, 30", "300, 1024", "3000, 8"})
    void tellsTheKeysThatDifferOrThatItCannot(int changes, int maxKeyBytes) {
        int told = 0;
        int rounds = changes > 100 ? 10 : 200;
        for (int round = 0; round < rounds; round++) {
            KeyedHash hash = new KeyedHash(random.nextLong(), random.nextLong());
            int cells = (int) Sketch.cellsFor(2L * changes);
            Sketch here = new Sketch(hash, cells);
            Sketch there = new Sketch(hash, cells);
            Set<ByteBuffer> differing = new HashSet<>();
            for (int i = 0; i < changes + 20; i++) {
                byte[] key = new byte[random.nextInt(maxKeyBytes / 2, maxKeyBytes + 1)];
                random.nextBytes(key);

                int kind = i < changes ? random.nextInt(3) : 3;
                if (kind != 0) {
                    here.add(new RowBuffer().put(key, new byte[] {0}));
                }
                if (kind != 1) {
                    there.add(new RowBuffer().put(key, new byte[] {(byte) (kind == 2 ? 1 : 0)}));
                }
                if (kind != 3) {
                    differing.add(ByteBuffer.wrap(key));
                }
            }
            Set<ByteBuffer> found = here.keysThatDifferFrom(there.toWords());
            if (found != null) {
                assertThat(found).isEqualTo(differing);
                told++;
            }
        }
        assertThat(told).isGreaterThanOrEqualTo(rounds * 95 / 100);
    }

    @Test
    void tooManyDifferencesAndBadWordsTellNothing() {
        KeyedHash hash = new KeyedHash(1, 2);
        Sketch full = new Sketch(hash, 16);
        for (byte key = 0; key < 100; key++) {
            full.add(new RowBuffer().put(new byte[] {key}, new byte[0]));
        }

        for (long[] words : List.of(
                full.toWords(), new long[0], new long[31], random.longs(5000).toArray())) {
            assertThat(new Sketch(hash, 16).keysThatDifferFrom(words)).isNull();
        }
    }

    @Test
    void oneThatIsTooWideForItsCellsSendsNothing() {
        Sketch sketch = new Sketch(new KeyedHash(1, 2), Sketch.MAX_CELLS);

        sketch.add(new RowBuffer().put(new byte[100], new byte[0]));

        assertThat(sketch.toWords()).isEmpty();
    }
}
