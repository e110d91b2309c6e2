package dev.shardleaf.rebalance.example;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example's jar, as its user would. */
class DrillIT {
    private static final Path JAR = Path.of("target", "example.jar");

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "It has no SIGSTOP.")
    void acknowledgedWritesSurviveJoinsALeaveAKillAndAStop(@TempDir Path directory) throws Exception {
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
            assertThat(printed)
                    .contains("D joins", "A leaves", "B is killed", "B starts again", "is stopped", "is continued")
                    .containsPattern("\\d{3,} writes were acknowledged: 0 are lost, 0 have no backup, .* in 0 places");
        } finally {
            example.descendants().forEach(ProcessHandle::destroyForcibly);
            example.destroyForcibly();
        }
    }
}
