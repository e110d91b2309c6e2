package dev.shardleaf.bench.fileload;

import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs {@code ./shardleaf-bench fileload}. */
public final class FileLoadSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench fileload [options]
              --keys N           keys in each of the two files (default: 60000000)
              --files LIST       any of integers,strings (default: both)
              --contenders LIST  any of memory,directory,kuzu (default: all)
              --python COMMAND   a Python with the package kuzu (default: python3)
              --rounds N         (default: 1)
            """;

    private enum Contender {
        MEMORY,
        DIRECTORY,
        KUZU
    }

    private final int keys;
    private final List<KeyFile> kinds;
    private final List<Contender> contenders;
    private final Kuzu kuzu;
    private final int rounds;

    private FileLoadSuite(Options options) {
        keys = options.number("--keys", 1, 60_000_000);
        kinds = options.choices("--files", KeyFile.class);
        contenders = options.choices("--contenders", Contender.class);
        kuzu = new Kuzu(String.join(",", options.list("--python", List.of("python3"))));
        rounds = options.number("--rounds", 1, 1);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, FileLoadSuite::new).run();
    }

    private void run() throws IOException {
        System.out.print(Setting.describe());
        System.out.println(contenders.contains(Contender.KUZU) ? "Kuzu " + kuzu.version() + ".\n" : "");
        for (KeyFile kind : kinds) {
            print(kind, measure(kind));
        }
    }

    private Map<Contender, Results> measure(KeyFile kind) throws IOException {
        try (Scratch files = new Scratch()) {
            Path first = kind.write(files.directory().resolve("first.csv"), 1, keys);
            Path second = kind.write(files.directory().resolve("second.csv"), keys + 1L, keys);
            return Turns.take(contenders, rounds, contender -> load(contender, kind, first, second));
        }
    }

    private Map<String, Double> load(Contender contender, KeyFile kind, Path first, Path second) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Path store = scratch.directory().resolve("store");
            if (contender == Contender.KUZU) {
                return kuzu.copy(store, kind, keys, first, second);
            }
            Object directory = contender == Contender.DIRECTORY ? store : "";
            try (Fork fork =
                    new Fork("the load", Setting.jvmFlags("1g"), LoadRun.class, kind, keys, first, second, directory)) {
                return fork.report();
            }
        }
    }

    private void print(KeyFile kind, Map<Contender, Results> results) {
        var table = new MarkdownTable(
                        String.format(
                                Locale.ROOT, "Seconds for %,d %s, and for as many more.", keys, Options.label(kind)),
                        "Contender",
                        "First",
                        "Second",
                        "Second / first",
                        "Kuzu's first / this",
                        "Bytes per key",
                        "Written / payload")
                .named("fileload-" + Options.label(kind));
        Results peer = results.get(Contender.KUZU);
        results.forEach((contender, figures) -> {
            boolean ours = contender != Contender.KUZU;
            table.row(
                    Options.label(contender),
                    figures.get("first").withSpread(),
                    figures.get("second").withSpread(),
                    figures.get("second").over(figures.get("first")),
                    ours && peer != null ? peer.get("first").over(figures.get("first")) : "",
                    ours ? Samples.format(figures.get("bytesPerKey").median()) : "",
                    contender == Contender.DIRECTORY
                            ? Samples.format(figures.get("written").median()) + "x"
                            : "");
        });
        System.out.println(table);
    }
}
