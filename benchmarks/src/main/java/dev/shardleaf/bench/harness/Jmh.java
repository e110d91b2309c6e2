package dev.shardleaf.bench.harness;

import dev.shardleaf.bench.report.Recording;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs JMH one fork at a time, so that a suite can let its contenders take turns. */
public final class Jmh {
    /** The end of the usage text of every suite that uses this class. */
    public static final String USAGE = """
              --profiler NAME  a JMH profiler, like gc, stack or jfr:dir=DIR; JMH's own output is then shown
            """;

    private final String profiler;

    public Jmh(Options options) {
        profiler = options.text("--profiler", "");
    }

    /** Describes one fork of the class's benchmark, in a JVM with these flags. */
    public ChainedOptionsBuilder fork(Class<?> benchmark, List<String> jvmFlags) {
        ChainedOptionsBuilder fork = new OptionsBuilder()
                .include(Pattern.quote(benchmark.getName()))
                .forks(1)
                .jvmArgs(jvmFlags.toArray(String[]::new))
                .verbosity(profiler.isEmpty() ? VerboseMode.SILENT : VerboseMode.NORMAL)
                .shouldFailOnError(true);
        if (!profiler.isEmpty()) {
            String[] nameAndOptions = profiler.split(":", 2);
            fork.addProfiler(nameAndOptions[0], nameAndOptions.length == 2 ? nameAndOptions[1] : "");
        }
        return fork;
    }

    /** Runs the fork, and returns its measured iterations in order. */
    public static List<IterationResult> run(String subject, ChainedOptionsBuilder fork) throws IOException {
        System.err.println("Running " + subject);
        try {
            return new Runner(fork.build())
                    .runSingle().getBenchmarkResults().stream()
                            .flatMap(result -> result.getIterationResults().stream())
                            .toList();
        } catch (RunnerException e) {
            throw new IOException("JMH could not run " + subject + ".", e);
        }
    }

    /** Returns the figure that a benchmark's auxiliary counter of this name gave for the iteration. */
    public static double counter(IterationResult iteration, String name) {
        return Objects.requireNonNull(iteration.getSecondaryResults().get(name), name)
                .getScore();
    }

    /** Adds a sample to the results, and to the run's record. */
    public static void sample(Results results, String subject, String figure, double value) {
        Recording.sample(subject, List.of(), Map.of(figure, value));
        results.add(Map.of(figure, value));
    }
}
