package dev.shardleaf.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;

/** The child's side of a {@link Fork}. */
public final class Forked {
    static final String REPORT = "#report";

    /** What a forked JVM does. */
    @FunctionalInterface
    public interface Work {
        void run() throws Exception;
    }

    /** Carries out one of the parent's commands, and returns the figures to report. */
    @FunctionalInterface
    public interface Commands {
        Map<String, Double> answer(String command) throws Exception;
    }

    private Forked() {}

    /** Does the work and halts, even after an error: a peer's threads would keep the JVM, and the parent, waiting. */
    @SuppressWarnings("CatchAndPrintStackTrace") // The user reads this JVM's standard error.
    public static void run(Work work) {
        try {
            work.run();
        } catch (Throwable failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }

    public static void report(Map<String, Double> figures) {
        var line = new StringBuilder(REPORT);
        figures.forEach(
                (name, value) -> line.append('\t').append(name).append('\t').append(value));
        System.out.println(line);
    }

    /** Answers the parent's commands for as long as the parent lives. */
    public static void serve(Commands commands) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String command = input.readLine(); command != null; command = input.readLine()) {
            report(commands.answer(command));
        }
    }
}
