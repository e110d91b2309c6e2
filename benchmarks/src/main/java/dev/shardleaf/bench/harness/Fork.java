package dev.shardleaf.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.bench.report.Recording;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A fresh JVM on this one's class path, whose main class answers through {@link Forked}. */
public final class Fork implements AutoCloseable {
    private final String name;
    private final List<String> arguments = new ArrayList<>();
    private final Process process;
    private final BufferedReader output;
    private final Thread killer;

    /** Starts the JVM. Its name is for error messages. */
    public Fork(String name, List<String> jvmFlags, Class<?> mainClass, Object... args) throws IOException {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmFlags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
        Arrays.stream(args).map(Object::toString).forEach(command::add);
        arguments.addAll(command.subList(command.size() - args.length - 1, command.size()));
        this.name = name;
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        output = process.inputReader(UTF_8);
        killer = new Thread(this::kill);
        Runtime.getRuntime().addShutdownHook(killer);
    }

    /** Sends a command, and returns the report that answers it. */
    public Map<String, Double> ask(String command) throws IOException {
        process.getOutputStream().write((command + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        return nextReport(name + ": " + command);
    }

    /** Waits for the next report. Whatever else the JVM prints goes to standard error, to keep the tables clean. */
    public Map<String, Double> report() throws IOException {
        return nextReport(name);
    }

    private Map<String, Double> nextReport(String subject) throws IOException {
        var figures = new HashMap<String, Double>();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(Forked.REPORT)) {
                String[] fields = line.split("\t", -1);
                for (int i = 1; i < fields.length; i += 2) {
                    figures.put(fields[i], Double.valueOf(fields[i + 1]));
                }
                Recording.sample(subject, arguments, figures);
                return figures;
            }
            System.err.println(line);
        }
        throw new IOException("The JVM of %s ended with status %d before it reported. Its error is above."
                .formatted(name, process.onExit().join().exitValue()));
    }

    /** Ends the JVM and waits for that, so that the next contender has the machine to itself. */
    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(killer);
    }

    private void kill() {
        List<ProcessHandle> servers = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        servers.forEach(ProcessHandle::destroyForcibly);
    }
}
