package dev.shardleaf.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compiles and runs the examples in the docs, each {@link Page} in a JVM of its own, and checks the output shown. */
@Tag("slow")
class ExamplesTest {
    private static final Path ROOT = Path.of("..");

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "README.md",
                "docs/guide.md",
                "docs/cache.md",
                "docs/transactions.md",
                "docs/building-blocks.md",
                "docs/durability.md",
                "docs/monitoring.md"
            })
    void examplesPrintWhatThePageShows(String name) throws Exception {
        Page page = Page.parse(Files.readString(ROOT.resolve(name)));
        assertThat(page.examples()).anyMatch(example -> example.shownOutput().isPresent());
        check(page);
    }

    @Test
    void wrongOutputIsNoticed() {
        Page page = Page.parse("```java\nSystem.out.println(1 + 1);\n```\nprints\n```text\n3\n```\n");
        assertThatThrownBy(() -> check(page)).hasMessageContaining("the output of");
    }

    private void check(Page page) throws Exception {
        String[] printed = run(page.toProgram()).split(Page.END_OF_EXAMPLE, -1);
        assertThat(printed).hasSize(page.examples().size() + 1);
        for (int i = 0; i < page.examples().size(); i++) {
            Page.Example example = page.examples().get(i);
            if (example.shownOutput().isPresent()) {
                assertThat(printed[i])
                        .as("the output of%n%s", example.code())
                        .isEqualToNormalizingNewlines(example.shownOutput().get());
            }
        }
    }

    private String run(String program) throws Exception {
        Path source = Files.writeString(directory.resolve("Examples.java"), program);
        Path output = directory.resolve("output");
        Path errors = directory.resolve("errors");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-Duser.home=" + System.getProperty("user.home"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        source.toString())
                .directory(directory.toFile())
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES))
                    .as("the examples end")
                    .isTrue();
            assertThat(process.exitValue()).as("%s", Files.readString(errors)).isZero();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }
}
