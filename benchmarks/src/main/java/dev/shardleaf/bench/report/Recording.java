package dev.shardleaf.bench.report;

import dev.shardleaf.bench.report.Run.Figures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes down what a suite measures, as it goes, so that a run that is cut short keeps it. The harness reports every
 * fork's figures and every table here. Outside {@code ./shardleaf-bench} nothing is recorded.
 */
public final class Recording {
    private static @Nullable Recording current;

    private final Path directory;
    private final String suite;
    private final Run heading;
    private final List<Supplier<Figures>> tables = new ArrayList<>();

    private record Sample(String of, List<String> arguments, Map<String, Double> figures) {}

    private Recording(Path directory, String suite, Run heading) {
        this.directory = directory;
        this.suite = suite;
        this.heading = heading;
    }

    /** Starts to record the run. Nothing is written before its first figure. */
    public static synchronized void start(Path directory, String suite, Run heading) {
        current = new Recording(directory, suite, heading);
    }

    /** Adds a line to {@code samples.jsonl}. That is cheap, so it disturbs no JVM that is still measuring. */
    public static synchronized void sample(String of, List<String> arguments, Map<String, Double> figures) {
        if (current != null) {
            current.append(new Sample(of, arguments, new TreeMap<>(figures)));
        }
    }

    /** Follows a table that is still being filled, and returns a name for it. */
    public static synchronized String follow(Supplier<Figures> table) {
        if (current == null) {
            return "table";
        }
        current.tables.add(table);
        return current.suite + "-" + current.tables.size();
    }

    public static synchronized void tableChanged() {
        if (current != null) {
            current.save(false);
        }
    }

    public static synchronized void finish() {
        Objects.requireNonNull(current).save(true);
        current = null;
    }

    private void append(Sample sample) {
        if (!Files.exists(directory.resolve(Run.FILE))) {
            save(false);
        }
        try {
            Files.writeString(
                    directory.resolve("samples.jsonl"),
                    Run.JSON.writeValueAsString(sample) + "\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void save(boolean complete) {
        List<Figures> figures = tables.stream().map(Supplier::get).toList();
        var run = new Run(
                heading.command(),
                heading.commit(),
                heading.started(),
                heading.jdk(),
                heading.setting(),
                complete,
                figures);
        try {
            run.write(directory);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private UncheckedIOException failure(IOException cause) {
        return new UncheckedIOException("Could not write to " + directory + ". Choose another --out.", cause);
    }
}
