package dev.shardleaf.infinispan.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example's jar, as its user would. */
class FailoverIT {
    private static final Path JAR = Path.of("target", "example.jar");

    /** Reads the stacks that Infinispan would fall back to, and starts neither. */
    @BeforeAll
    static void multicastIsOutOfReach() throws IOException {
        try (var classPath = new URLClassLoader(new URL[] {JAR.toUri().toURL()}, null)) {
            for (String stack : List.of("udp", "tcp")) {
                String name = "org/infinispan/configuration/default-jgroups-" + stack + ".xml";
                List<URL> copies = Collections.list(classPath.getResources(name));
                assertThat(copies)
                        .as("ours, and Infinispan's own of the same name")
                        .hasSize(2);
                try (InputStream first = copies.get(0).openStream()) {
                    assertThat(first).asString(UTF_8).contains("<MULTICAST_IS_NOT_ALLOWED_HERE/>");
                }
            }
        }
    }

    @Test
    void everyAcknowledgedWriteSurvivesAKillAndAJoin(@TempDir Path directory) throws Exception {
        Path output = directory.resolve("output");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process example = new ProcessBuilder(
                        java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", JAR.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean ended = example.waitFor(3, TimeUnit.MINUTES);
            String printed = Files.readString(output);
            assertThat(ended && example.exitValue() == 0).as("%s", printed).isTrue();
            assertThat(printed).containsPattern("Read back \\d{4,} keys").containsPattern("and \\d{3,} on D");
        } finally {
            example.descendants().forEach(ProcessHandle::destroyForcibly);
            example.destroyForcibly();
        }
    }
}
