package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the complete programs that the manual and the Javadoc show, each in a JVM of its own. */
@Tag("slow")
class GuideTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"../docs/rebalancing.md", "../docs/replication.md"})
    void theOpeningProgramPrintsWhatThePageShows(String page) throws Exception {
        MatchResult example = find("```java\n(.*?)```\\s*```text\n(.*?)```", page);

        assertThat(run(example.group(1), CLASS_PATH)).isEqualToNormalizingNewlines(example.group(2));
    }

    @Test
    void theOwnTransportExampleRunsWithoutNetty() throws Exception {
        String example = find("<pre>\\{@code\n(.*?)}</pre>", "src/main/java/dev/shardleaf/rebalance/Connector.java")
                .group(1)
                .replaceAll("(?m)^ \\*", "");
        String withoutNetty = Arrays.stream(CLASS_PATH.split(File.pathSeparator, -1))
                .filter(entry -> !entry.contains("netty"))
                .collect(Collectors.joining(File.pathSeparator));

        assertThat(run(example, withoutNetty)).isEqualToNormalizingNewlines("Ada\n");
    }

    private static MatchResult find(String regex, String file) throws Exception {
        String text = Files.readString(Path.of(file)).replace("\r\n", "\n");
        return Pattern.compile(regex, Pattern.DOTALL)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow();
    }

    /** Returns what the program prints, on standard output and standard error. */
    private String run(String program, String classPath) throws Exception {
        Path source = Files.writeString(directory.resolve("Example.java"), program);
        Path output = directory.resolve("output");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java, "-Duser.home=" + System.getProperty("user.home"), "-cp", classPath, source.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES))
                    .as("the program ends")
                    .isTrue();
            assertThat(process.exitValue()).as("%s", Files.readString(output)).isZero();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }
}
