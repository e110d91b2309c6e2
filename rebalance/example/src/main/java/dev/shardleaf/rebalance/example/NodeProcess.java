package dev.shardleaf.rebalance.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The driver's handle on a {@link NodeMain}. */
final class NodeProcess {
    static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final String ENDED = "ended";

    private final String name;
    private final Process process;
    private final Thread reader;
    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

    NodeProcess(String name, List<String> arguments, String token, Path log, Ledger ledger) throws IOException {
        this.name = name;
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Djava.net.preferIPv4Stack=true",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(arguments);
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().put(NodeMain.TOKEN_VARIABLE, token);
        process = builder.start();
        reader = new Thread(() -> read(ledger), "output-of-" + name);
        reader.setDaemon(true);
        reader.start();
    }

    /** Has the node carry out a command, and returns its status after that. */
    String ask(String command) throws IOException, InterruptedException {
        process.getOutputStream().write((command + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        String answer = answers.poll(PATIENCE.toMillis(), MILLISECONDS);
        if (answer == null || answer.equals(ENDED)) {
            throw new IllegalStateException("%s has not answered '%s'.".formatted(name, command));
        }
        return answer;
    }

    /** Lets the node close its replicator and its store, and waits until it has ended. */
    void exit() throws IOException, InterruptedException {
        process.getOutputStream().close();
        if (!process.waitFor(PATIENCE.toMillis(), MILLISECONDS) || process.exitValue() != 0) {
            throw new IllegalStateException(name + " has not ended well.");
        }
        reader.join();
    }

    /** Sends {@code STOP} or {@code CONT}, for which Java has no method. */
    void signal(String signal) throws IOException, InterruptedException {
        String kill = "kill -" + signal + " " + process.pid();
        if (!process.isAlive() || new ProcessBuilder("sh", "-c", kill).start().waitFor() != 0) {
            throw new IllegalStateException("Cannot send " + signal + " to " + name + ".");
        }
    }

    /** Sends {@code KILL}, which also ends a stopped process. Going through the handle leaves its last lines to be read. */
    void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    private void read(Ledger ledger) {
        try (var lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String[] words = line.split(" ", 2);
                switch (words[0]) {
                    case "acknowledged" -> ledger.acknowledged(Link.parse(words[1]));
                    case "unconfirmed" -> ledger.unconfirmed();
                    case "holds" -> ledger.held(Link.parse(words[1]));
                    case "status" -> answers.add(words[1]);
                    default -> System.err.println(name + ": " + line);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            answers.add(ENDED);
        }
    }
}
