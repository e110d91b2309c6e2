package dev.shardleaf.core.internal.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyedHashTest {
    /** The values are those of CPython's {@code siphash13}. */
    @ParameterizedTest
    @CsvSource({
        "1, 7541581120933061747",
        "7, 3389392686435873370",
        "8, -1525574692105212182",
        "9, 8471974163824919394",
        "16, -8542738587087157833",
        "63, 4061470857350050649"
    })
    void isSipHash13(int length, long expected) {
        byte[] exact = new byte[length];
        byte[] padded = new byte[length + 20];
        Arrays.fill(padded, (byte) -1);
        for (int i = 0; i < length; i++) {
            exact[i] = (byte) i;
            padded[3 + i] = (byte) i;
        }
        assertThat(new KeyedHash(0, 0).of(exact, 0, length)).isEqualTo(expected);
        assertThat(new KeyedHash(0, 0).of(padded, 3, length)).isEqualTo(expected);
    }

    @Test
    void eachSecretGivesAnotherHashAndIsNotPrinted() {
        KeyedHash root = new KeyedHash(123, 456);
        assertThat(root.derive(1)).isEqualTo(root.derive(1));
        assertThat(Stream.of(root, root.derive(1), root.derive(2), Secrets.fresh(), Secrets.fresh())
                        .map(hash -> hash.of(new byte[8], 0, 8)))
                .doesNotHaveDuplicates();
        assertThat(root).hasToString("KeyedHash");
    }
}
