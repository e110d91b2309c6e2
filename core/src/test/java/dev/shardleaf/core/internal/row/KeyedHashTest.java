package dev.shardleaf.core.internal.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyedHashTest {
    /** The value is that of CPython's {@code siphash13} for the bytes 0 to 15. */
    @Test
    void sipHashIsTheStandardOne() {
        assertThat(SipHash.of(0, 0, 0x0706050403020100L, 0x0F0E0D0C0B0A0908L)).isEqualTo(-8542738587087157833L);
    }

    /** The values were worked out from the wire format's text, by a separate program. */
    @ParameterizedTest
    @CsvSource({
        "0, -7803172053364110179",
        "9, -1280426332834779057",
        "100, 5631757177893634498",
        "300, -8566377475321114591"
    })
    void aRowsHashIsThatOfTheWireFormat(int valueLength, long expected) {
        byte[] value = new byte[valueLength];
        for (int i = 0; i < valueLength; i++) {
            value[i] = (byte) i;
        }
        assertThat(new KeyedHash(1, 2).ofRow(new RowBuffer().put(new byte[] {7}, value), 0))
                .isEqualTo(expected);
    }

    @Test
    void everyBitAndTheLengthCountAndNothingAroundThem() {
        KeyedHash hash = new KeyedHash(1, 2);
        Set<Long> seen = new HashSet<>();
        int inputs = 0;
        for (int length = 0; length <= 300; length++) {
            byte[] padded = new byte[length + 20];
            Arrays.fill(padded, (byte) -1);
            Arrays.fill(padded, 3, 3 + length, (byte) 0);
            assertThat(hash.of(padded, 3, length)).isEqualTo(hash.of(new byte[length], 0, length));
            seen.add(hash.of(padded, 3, length));
            for (int bit = 0; bit < Byte.SIZE * length; bit++) {
                byte[] input = new byte[length];
                input[bit / Byte.SIZE] = (byte) (1 << (bit % Byte.SIZE));
                seen.add(hash.of(input, 0, length));
            }
            inputs += 1 + Byte.SIZE * length;
        }
        assertThat(seen.size()).isEqualTo(inputs);
    }

    /** Without SipHash at the end, the products of two rows' swapped halves would add up to the same. */
    @Test
    void rowsThatSwapTheirHalvesHaveAnotherSum() {
        KeyedHash hash = new KeyedHash(1, 2);
        RowBuffer rows = new RowBuffer();
        for (int halves = 0; halves < 4; halves++) {
            byte[] value = new byte[100];
            value[0] = (byte) (halves & 1);
            value[99] = (byte) (halves & 2);
            rows.put(new byte[8], value);
        }
        assertThat(hash.ofRow(rows, 0) + hash.ofRow(rows, 3)).isNotEqualTo(hash.ofRow(rows, 1) + hash.ofRow(rows, 2));
    }

    /** Counters at either end of a word, under many secrets, must fill 256 buckets as evenly as chance does. */
    @ParameterizedTest
    @CsvSource({"8, 0", "8, 6", "16, 0", "16, 14", "40, 8", "40, 38"})
    void regularKeysSpreadEvenlyOverRanksAndFingerprints(int length, int counterOffset) {
        byte[] key = new byte[length];
        for (int secret = 0; secret < 20; secret++) {
            KeyedHash hash = new KeyedHash(secret, 0);
            for (int shift : new int[] {0, 8, 32}) {
                int[] counts = new int[256];
                for (int counter = 0; counter < 256 * 64; counter++) {
                    key[counterOffset] = (byte) (counter >>> Byte.SIZE);
                    key[counterOffset + 1] = (byte) counter;
                    counts[(int) (hash.of(key, 0, length) >>> shift) & 0xFF]++;
                }
                assertThat(Arrays.stream(counts)
                                        .map(count -> (count - 64) * (count - 64))
                                        .sum()
                                / 64)
                        .as("chi-squared")
                        .isLessThan(370);
            }
        }
    }

    @Test
    void eachSecretGivesAnotherHash() {
        KeyedHash root = new KeyedHash(123, 456);
        assertThat(root.derive(1).of(new byte[8], 0, 8))
                .isEqualTo(root.derive(1).of(new byte[8], 0, 8));
        assertThat(Stream.of(root, root.derive(1), root.derive(2), Secrets.fresh(), Secrets.freshKey())
                        .map(hash -> hash.of(new byte[8], 0, 8)))
                .doesNotHaveDuplicates();
    }
}
