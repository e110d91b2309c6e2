package dev.shardleaf.cli.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
    @ParameterizedTest
    @CsvSource({
        "1023, 1023, 1023 bytes",
        "4k, 4096, 4 KiB",
        "512MB, 536870912, 512 MiB",
        "1.5 GiB, 1610612736, 1.5 GiB",
        "2048t, 2251799813685248, 2048 TiB"
    })
    void readsAndWrites(String text, long bytes, String formatted) {
        assertThat(Sizes.parse(text)).isEqualTo(bytes);
        assertThat(Sizes.format(bytes)).isEqualTo(formatted);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "-1g", "1,5g", "g", "5x", "99999999999t"})
    void refuses(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Sizes.parse(text));
    }
}
