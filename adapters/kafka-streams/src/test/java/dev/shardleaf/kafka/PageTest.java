package dev.shardleaf.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Java blocks of this module's page, which need Kafka, form one program that compiles and runs. */
class PageTest {
    private static final String PROGRAM = """
            import dev.shardleaf.kafka.*;
            import java.util.*;
            import org.apache.kafka.common.serialization.*;
            import org.apache.kafka.streams.*;
            import org.apache.kafka.streams.kstream.*;
            import org.apache.kafka.streams.state.*;
            public class Page { public static String run() { %s return builder.build().describe().toString(); } }
            """;

    @Test
    void theExamplesBuildATopology(@TempDir Path directory) throws Exception {
        String blocks = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../../docs/kafka-streams.md")))
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining());
        Path source = Files.writeString(directory.resolve("Page.java"), PROGRAM.replace("%s", blocks));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        try (var loader = new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
            assertThat((String) loader.loadClass("Page").getMethod("run").invoke(null))
                    .contains("stores: [counts]");
        }
    }
}
