package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class GuideTest {
    @Test
    @Timeout(120)
    void theOwnTransportExampleRunsWithoutNetty(@TempDir Path directory) throws Exception {
        String example = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs/rebalancing.md")))
                .results()
                .map(block -> block.group(1))
                .filter(code -> code.contains("class OwnTransport"))
                .findFirst()
                .orElseThrow();
        Path source = Files.writeString(directory.resolve("OwnTransport.java"), example);
        String withoutNetty = Arrays.stream(
                        System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.contains("netty"))
                .collect(Collectors.joining(File.pathSeparator));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        Process process = new ProcessBuilder(
                        java, "-Duser.home=" + System.getProperty("user.home"), "-cp", withoutNetty, source.toString())
                .redirectErrorStream(true)
                .start();
        try {
            List<String> output = process.inputReader().lines().toList();
            assertThat(output).containsExactly("Ada");
            assertThat(process.waitFor()).isZero();
        } finally {
            process.destroyForcibly();
        }
    }
}
