package dev.shardleaf.bench.floors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs {@code ./shardleaf-bench floors}. */
public final class FloorsSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench floors --sources DIR [options]
              --sources DIR  the directory with LookupFloor.java and TransferFloor.java
              --forks N      runs of each program (default: 3)
            """;

    private final Path lookupSource;
    private final Path transferSource;
    private final int forks;

    private FloorsSuite(Options options) {
        Path sources = Path.of(options.text("--sources", "")).toAbsolutePath();
        lookupSource = sources.resolve("LookupFloor.java");
        transferSource = sources.resolve("TransferFloor.java");
        forks = options.number("--forks", 1, 3);
        if (!Files.exists(lookupSource) || !Files.exists(transferSource)) {
            throw new UsageException(sources + " lacks a floor's source. Name their directory with --sources.");
        }
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, FloorsSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        var table =
                new MarkdownTable("Bare programs that do only the unavoidable work.", "Work", "Time").named("floors");
        try (var scratch = new Scratch()) {
            Path classes = scratch.directory();
            runTool("javac", "-XDignore.symbol.file", "-d", classes, lookupSource, transferSource);
            List<JsonNode> lookups = repeat("-cp", classes, "LookupFloor", 3_000_000);
            table.row("`get` in a tree of 3,000,000 numbers, ns", summary(lookups, "get", 1));
            table.row("`getAll` in that tree, ns a key", summary(lookups, "getAll", 1));
            table.row(
                    "A first move of 2,000,000 values of 140-240 bytes, ms",
                    summary(repeat("-cp", classes, "TransferFloor", 2_000_000, 140, 240), "seconds", 1_000));
            table.row(
                    "A first move of 500,000 values of 800-1200 bytes, ms",
                    summary(repeat("-cp", classes, "TransferFloor", 500_000, 800, 1_200), "seconds", 1_000));
        }
        System.out.println(table);
    }

    private List<JsonNode> repeat(Object... javaArguments) throws IOException {
        var reports = new ArrayList<JsonNode>();
        for (int fork = 0; fork < forks; fork++) {
            reports.add(new ObjectMapper().readTree(runTool("java", javaArguments)));
        }
        return reports;
    }

    private static String summary(List<JsonNode> reports, String figure, int scale) {
        return new Samples(reports.stream()
                        .map(report -> report.required(figure).asDouble() * scale)
                        .toList())
                .withSpread();
    }

    /** Runs a tool of this JDK, and returns its output. */
    private static byte[] runTool(String tool, Object... arguments) throws IOException {
        List<String> command = Stream.concat(
                        Stream.of(Path.of(System.getProperty("java.home"), "bin", tool)), Stream.of(arguments))
                .map(Object::toString)
                .toList();
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        byte[] output = process.getInputStream().readAllBytes();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(String.join(" ", command) + " failed; its error is above.");
        }
        return output;
    }
}
