package dev.shardleaf.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A process started as a user would start it, with its output kept. Closing it ends whatever it left running. */
final class Run implements AutoCloseable {
    static final Path ROOT = Path.of(System.getProperty("shardleaf.root")).normalize();
    static final Path JAR = ROOT.resolve("cli/target/shardleaf.jar");
    static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");
    static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private static final long TIMEOUT_SECONDS = 120;

    private final Path out = Files.createTempFile("shardleaf", ".out");
    private final Path err = Files.createTempFile("shardleaf", ".err");
    private final Process process;

    Run(ProcessBuilder builder) throws IOException {
        builder.environment().remove("JAVA_TOOL_OPTIONS"); // The JVM would announce it.
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    /** Starts {@code shardleaf rebalance} in a directory, on the JDK that runs the tests. */
    static Run rebalance(Path directory, String... args) throws IOException {
        var command = new ArrayList<>(List.of(JAVA.toString(), "-jar", JAR.toString(), "rebalance"));
        command.addAll(List.of(args));
        return new Run(new ProcessBuilder(command).directory(directory.toFile()));
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
        while (!condition.call()) {
            assertThat(deadline - System.nanoTime())
                    .as("time left until " + what)
                    .isPositive();
            Thread.sleep(20);
        }
    }

    Process process() {
        return process;
    }

    String out() throws IOException {
        return Files.readString(out);
    }

    String err() throws IOException {
        return Files.readString(err);
    }

    Run assertExit(int status) throws Exception {
        await("the command ends", () -> !process.isAlive());
        assertThat(process.exitValue()).as(err()).isEqualTo(status);
        return this;
    }

    /** Waits for a rebalance with {@code --json} to succeed, and returns its result. */
    JsonNode result() throws Exception {
        JsonNode result = JSON.readTree(assertExit(0).out());
        assertThat(result.get("demanderDigest").asText())
                .hasSize(16)
                .isEqualTo(result.get("supplierDigest").asText());
        return result;
    }

    @Override
    public void close() throws IOException {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        Files.delete(out);
        Files.delete(err);
    }
}
