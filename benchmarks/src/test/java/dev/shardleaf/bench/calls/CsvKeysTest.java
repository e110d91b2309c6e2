package dev.shardleaf.bench.calls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CsvKeysTest {
    @Test
    void keysAreDistinctAndRepeatWithNumbers(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("a.csv"), "id,name\n1,\"a,b\"\n2,é\n3,é\n4,\n5,é 1\n");

        assertThat(CsvKeys.read(file, "name", 5))
                .map(key -> new String(key, UTF_8))
                .containsExactlyInAnyOrder("a,b", "é", "é 1", "a,b 1", "é 1 1");
        assertThat(CsvKeys.read(file, "", 2)).map(key -> new String(key, UTF_8)).containsExactlyInAnyOrder("1", "2");
        assertThatThrownBy(() -> CsvKeys.read(file, "city", 5)).hasMessageContaining("only [id, name]");
    }
}
