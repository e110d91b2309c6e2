package dev.shardleaf.bench.calls;

import static java.util.stream.Collectors.joining;

import dev.shardleaf.IndexKind;
import dev.shardleaf.bench.bytes.Contender;
import dev.shardleaf.bench.harness.Jmh;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import dev.shardleaf.bench.harness.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.openjdk.jmh.results.IterationResult;

/** Runs {@code ./shardleaf-bench calls}. */
public final class CallsSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench calls [options]
              --shapes LIST    any of numbers,dense,uuids,text,urls,paths,composite (the default), ascending and file
              --calls LIST     any of insert,get,update,get-all,update-batch,short-scan,full-scan (the default), and
                               insert-batch
              --index LIST     any of tree,hash (default: both)
              --peers LIST     for the tree, any of lmdb,rocksdb,mvstore,skiplist; for the hash index, chronicle,ignite;
                               or none (default: lmdb,chronicle)
              --entries N      rounded down to ten thousands (default: 3000000)
              --forks N        fresh JVMs for each shape and contender (default: 1)
              --file CSV       a UTF-8 file with a header; the default shape is then file
              --key COLUMN     the header's name of the column that has the keys (default: the first)
              --flags LIST     JVM flags for Shardleaf (default: none)
            """ + Jmh.USAGE;
    private static final int USUAL_ENTRIES = 3_000_000;
    private static final int ENTRIES_STEP = Step.PER_LOAD * Rounds.KEYS;
    private static final int MOST_FILE_ENTRIES = 5_000_000; // A file's keys are on each contender's heap.
    private static final String BYTES = "Bytes per entry";

    private enum Peer {
        LMDB,
        ROCKSDB,
        MVSTORE,
        SKIPLIST,
        CHRONICLE,
        IGNITE,
        NONE
    }

    private final Jmh jmh;
    private final List<KeyShape> shapes;
    private final List<Call> calls;
    private final List<Contender> ours;
    private final List<Contender> peers;
    private final List<String> ourFlags;
    private final int entries;
    private final int forks;
    private final String file;
    private final String column;

    private CallsSuite(Options options) {
        jmh = new Jmh(options);
        file = options.text("--file", "");
        column = options.text("--key", "");
        shapes = options.choices(
                "--shapes",
                file.isEmpty() ? EnumSet.range(KeyShape.NUMBERS, KeyShape.COMPOSITE) : EnumSet.of(KeyShape.FILE),
                KeyShape.class);
        calls = options.choices("--calls", EnumSet.complementOf(EnumSet.of(Call.INSERT_BATCH)), Call.class);
        ours = options.choices("--index", IndexKind.class).stream()
                .map(index -> index == IndexKind.TREE ? Contender.SHARDLEAF : Contender.SHARDLEAF_HASH)
                .toList();
        peers = options.choices("--peers", EnumSet.of(Peer.LMDB, Peer.CHRONICLE), Peer.class).stream()
                .filter(peer -> peer != Peer.NONE)
                .map(peer -> Contender.valueOf(peer.name()))
                .filter(peer -> ours.contains(rivalOf(peer)))
                .toList();
        ourFlags = options.list("--flags", List.of());
        entries = options.number("--entries", ENTRIES_STEP, USUAL_ENTRIES) / ENTRIES_STEP * ENTRIES_STEP;
        forks = options.number("--forks", 1, 1);
        if (ours.stream().allMatch(contender -> callsOf(contender).isEmpty())) {
            throw new UsageException("Only the tree is timed at scans. Choose other --calls, or --index tree.");
        }
        if (shapes.contains(KeyShape.FILE)) {
            if (file.isEmpty() || entries > MOST_FILE_ENTRIES) {
                throw new UsageException("The shape file needs --file, and at most 5000000 --entries.");
            }
            CsvKeys.read(Path.of(file), column, entries); // Refuses a bad file before any JVM starts.
        }
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, CallsSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        var ratios = new EnumMap<Contender, MarkdownTable>(Contender.class);
        for (Contender peer : peers) {
            String caption = "%s: times as fast as %s.".formatted(rivalOf(peer).title(), peer.title());
            ratios.put(peer, table(Options.label(peer), caption, "Keys", headingsOf(peer)));
        }
        for (KeyShape shape : shapes) {
            Map<Contender, Results> results = measure(shape);
            System.out.println(times(shape, results));
            ratios.forEach((peer, table) -> {
                Results its = Objects.requireNonNull(results.get(peer));
                Results own = Objects.requireNonNull(results.get(rivalOf(peer)));
                table.row(cells(
                        shape.title, headingsOf(peer), call -> its.get(call).over(own.get(call))));
            });
        }
        ratios.values().forEach(System.out::println);
    }

    /** Each index runs next to its peers, and the order turns from fork to fork and from shape to shape. */
    private Map<Contender, Results> measure(KeyShape shape) throws IOException {
        var results = new EnumMap<Contender, Results>(Contender.class);
        for (int fork = 0; fork < forks; fork++) {
            for (Contender own : ours) {
                List<Contender> rivals = Stream.concat(
                                Stream.of(own), peers.stream().filter(peer -> rivalOf(peer) == own))
                        .toList();
                for (Contender contender : Turns.of(rivals, fork + shapes.indexOf(shape))) {
                    Results its = results.computeIfAbsent(contender, unused -> new Results());
                    var rest = new ArrayList<>(callsOf(contender));
                    if (rest.contains(Call.INSERT) && rest.remove(Call.INSERT_BATCH)) {
                        measure(contender, shape, List.of(Call.INSERT_BATCH), its); // A JVM loads only once.
                    }
                    if (!rest.isEmpty()) {
                        measure(contender, shape, rest, its);
                    }
                }
            }
        }
        return results;
    }

    private void measure(Contender contender, KeyShape shape, List<Call> chosen, Results results) throws IOException {
        String subject = contender.title() + ": " + Options.label(shape);
        List<Step> script = Step.script(chosen);
        List<IterationResult> iterations;
        try (var scratch = new Scratch()) {
            iterations = Jmh.run(
                    subject,
                    jmh.fork(CallsBenchmark.class, ours.contains(contender) ? ourFlags : contender.jvmFlags())
                            .param("contender", contender.name())
                            .param("shape", shape.name())
                            .param("entries", Integer.toString(entries))
                            .param("calls", chosen.stream().map(Call::name).collect(joining(",")))
                            .param("directory", scratch.directory().toString())
                            .param("file", file)
                            .param("column", column)
                            .measurementIterations(script.size())
                            .measurementBatchSize(Step.rounds(entries)));
        }
        List<Double> nanos = iterations.stream()
                .map(iteration -> iteration.getPrimaryResult().getScore())
                .toList();
        for (Call call : chosen) {
            Step.samples(script, nanos, call, entries)
                    .forEach(sample -> Jmh.sample(results, subject, call.heading, sample));
        }
        if (chosen.get(0).loads()) {
            double usedBytes = Jmh.counter(iterations.get(Step.PER_LOAD), "usedBytes");
            if (usedBytes > 0) {
                Jmh.sample(results, subject, BYTES, usedBytes / entries);
            }
        }
    }

    private MarkdownTable times(KeyShape shape, Map<Contender, Results> results) {
        List<String> figures = Stream.concat(calls.stream().map(call -> call.heading), Stream.of(BYTES))
                .toList();
        MarkdownTable table =
                table(Options.label(shape), shape.title + ", in ns for a key or a scan of 20.", "Contender", figures);
        results.forEach((contender, its) -> table.row(cells(contender.title(), figures, figure -> {
            if (!its.has(figure)) {
                return "";
            }
            Samples samples = its.get(figure);
            return figure.equals(BYTES) ? Samples.format(samples.median()) : samples.withSpread();
        })));
        return table;
    }

    /** A table of another size has another name, so that it does not replace the usual one in the docs. */
    private MarkdownTable table(String name, String caption, String firstHeading, List<String> headings) {
        return new MarkdownTable(
                        String.format(Locale.ROOT, "%,d entries with 100-byte values. %s", entries, caption),
                        cells(firstHeading, headings, heading -> heading))
                .named("calls-" + name + (entries == USUAL_ENTRIES ? "" : "-" + entries));
    }

    private static String[] cells(String first, List<String> figures, Function<String, String> cell) {
        return Stream.concat(Stream.of(first), figures.stream().map(cell)).toArray(String[]::new);
    }

    private List<String> headingsOf(Contender contender) {
        return callsOf(contender).stream().map(call -> call.heading).toList();
    }

    private List<Call> callsOf(Contender contender) {
        return calls.stream()
                .filter(call -> contender.isOrdered() || !call.scans())
                .toList();
    }

    private static Contender rivalOf(Contender peer) {
        return peer.isOrdered() ? Contender.SHARDLEAF : Contender.SHARDLEAF_HASH;
    }
}
