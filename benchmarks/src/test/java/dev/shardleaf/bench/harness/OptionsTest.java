package dev.shardleaf.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    private enum Pick {
        FIRST_ONE,
        SECOND,
        THIRD
    }

    @Test
    void givenOptionsOverrideDefaults() {
        assertThat(read("--picks third,first-one --sizes 100")).isEqualTo("3 [FIRST_ONE, THIRD] [100]");
        assertThat(read("--forks 7")).isEqualTo("7 [FIRST_ONE, SECOND, THIRD] [1-2]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --forks        | --name value
            --forks 0      | from 1
            --forks many   | from 1
            --froks 1      | no option --froks
            --picks fourth | first-one,second,third
            --sizes 9-1    | must ascend
            --sizes big    | like 100 or 140-240
            """)
    void wrongLineIsRefusedWithItsCure(String line, String message) {
        assertThatExceptionOfType(UsageException.class)
                .isThrownBy(() -> read(line))
                .withMessageContaining(message);
    }

    private static String read(String line) {
        return Options.read(
                line.split(" ", -1),
                options -> "%d %s %s"
                        .formatted(
                                options.number("--forks", 1, 3),
                                options.choices("--picks", Pick.class),
                                options.list("--sizes", List.of("1-2")).stream()
                                        .map(SizeRange::parse)
                                        .toList()));
    }
}
