package dev.shardleaf.kafka.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A {@link WordCount} in a process of its own, which also ends if this one does. */
final class Instance implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;

    /** What an instance says of itself. While it rebalances, it has no counts. */
    record Report(long restoredRecords, Map<String, Long> counts) {}

    Instance(LoopbackBroker broker, Path stateDirectory, String guarantee) throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        WordCount.class.getName(),
                        broker.address(),
                        stateDirectory.toString(),
                        guarantee)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        output = process.inputReader(UTF_8);
    }

    Report report() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            List<String> fields = List.of(line.split(" "));
            if (line.startsWith(WordCount.REPORT)) {
                var counts = new HashMap<String, Long>();
                for (String field : fields.subList(2, fields.size())) {
                    int equals = field.indexOf('=');
                    counts.put(field.substring(0, equals), Long.valueOf(field.substring(equals + 1)));
                }
                return new Report(Long.parseLong(fields.get(1)), counts);
            }
        }
        throw new IOException("An instance has ended by itself. Its error is above.");
    }

    /** Lets the instance commit and close its stores. */
    void stop() throws IOException, InterruptedException {
        process.getOutputStream().close();
        if (!process.waitFor(1, TimeUnit.MINUTES) || process.exitValue() != 0) {
            throw new IOException("An instance did not close cleanly. Any error is above.");
        }
    }

    /** Ends the process as {@code kill -9} does. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
