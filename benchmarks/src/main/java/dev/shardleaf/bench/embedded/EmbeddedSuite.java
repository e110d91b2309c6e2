package dev.shardleaf.bench.embedded;

import dev.shardleaf.bench.embedded.BatchKeys.Kind;
import dev.shardleaf.bench.embedded.BatchRun.Call;
import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs {@code ./shardleaf-bench embedded}. */
public final class EmbeddedSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench embedded [options]
              --parts LIST       any of single,batch,threads (default: all); the last two run only Shardleaf
              --contenders LIST  any of shardleaf,lmdb,rocksdb,mvstore,skiplist,ignite (default: all)
              --entries N        entries in the store (default: 5000000)
              --forks N          fresh JVMs for each part and contender (default: 3)
            """;

    private enum Part {
        SINGLE,
        BATCH,
        THREADS
    }

    private final List<Part> parts;
    private final List<Contender> contenders;
    private final int entries;
    private final int forks;

    private EmbeddedSuite(Options options) {
        parts = options.choices("--parts", Part.class);
        contenders = options.choices("--contenders", Contender.class);
        entries = options.number("--entries", 10 * BatchKeys.BATCH, 5_000_000);
        forks = options.number("--forks", 1, 3);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, EmbeddedSuite::new).run();
    }

    private void run() throws IOException {
        System.out.print(Setting.describe());
        System.out.printf(
                Locale.ROOT,
                "%,d random 8-byte keys with %d-byte values. Samples, each from a fresh JVM: %d.%n%n",
                entries,
                KeyValueStore.VALUE_BYTES,
                forks);
        if (parts.contains(Part.SINGLE)) {
            printSingleKeys(Turns.take(contenders, forks, this::runSingleKeys));
        }
        if (parts.contains(Part.BATCH)) {
            printBatches(runShardleaf(Part.BATCH, BatchRun.class));
        }
        if (parts.contains(Part.THREADS)) {
            printThreads(runShardleaf(Part.THREADS, ThreadsRun.class));
        }
    }

    private Map<String, Double> runSingleKeys(Contender contender) throws IOException {
        try (var scratch = new Scratch();
                var fork = new Fork(
                        contender.title,
                        contender.jvmFlags(),
                        SingleKeyRun.class,
                        contender,
                        entries,
                        scratch.directory())) {
            return fork.report();
        }
    }

    private Results runShardleaf(Part part, Class<?> mainClass) throws IOException {
        var results = new Results();
        for (int round = 0; round < forks; round++) {
            System.err.printf("Running %s, %d of %d%n", part, round + 1, forks);
            try (var fork = new Fork(Options.label(part), Contender.SHARDLEAF.jvmFlags(), mainClass, entries)) {
                results.add(fork.report());
            }
        }
        return results;
    }

    private static void printSingleKeys(Map<Contender, Results> results) {
        var table = new MarkdownTable(
                        "Single keys on one thread, in ns each. A ratio above 1 means that Shardleaf is that much faster.",
                        "Store",
                        "`get`",
                        "Ratio",
                        "`put`, new keys",
                        "Ratio",
                        "`put`, overwriting",
                        "Ratio",
                        "GC pauses, ms in all")
                .named("single-keys");
        results.forEach((contender, its) -> table.row(
                contender.title,
                its.get(SingleKeyRun.GET).withSpread(),
                ratio(results, its, SingleKeyRun.GET),
                its.get(SingleKeyRun.PUT_NEW).withSpread(),
                ratio(results, its, SingleKeyRun.PUT_NEW),
                its.get(SingleKeyRun.OVERWRITE).withSpread(),
                ratio(results, its, SingleKeyRun.OVERWRITE),
                Samples.format(its.get(SingleKeyRun.COLLECTION_MILLIS).median())));
        System.out.println(table);
    }

    private static String ratio(Map<Contender, Results> results, Results theirs, String figure) {
        Results ours = results.get(Contender.SHARDLEAF);
        return ours == null || ours.equals(theirs) ? "" : theirs.get(figure).over(ours.get(figure));
    }

    private static void printBatches(Results results) {
        var reads = new MarkdownTable("Reading 1,000 keys, in ns a key.", "Keys", "`get`", "`getAll`", "Speed-up")
                .named("batch-reads");
        for (Kind kind : BatchRun.READ_KINDS) {
            Samples get = results.get(Call.GET.figure(kind));
            Samples getAll = results.get(Call.GET_ALL.figure(kind));
            reads.row(kind.title, get.withSpread(), getAll.withSpread(), get.over(getAll));
        }
        System.out.println(reads);
        var writes = new MarkdownTable(
                        "Writing 1,000 keys, in ns a key.",
                        "Keys",
                        "`put`",
                        "`putAll`",
                        "Speed-up",
                        "`write(Batch)`",
                        "Speed-up")
                .named("batch-writes");
        for (Kind kind : Kind.values()) {
            Samples put = results.get(Call.PUT.figure(kind));
            Samples putAll = results.get(Call.PUT_ALL.figure(kind));
            Samples write = results.get(Call.WRITE.figure(kind));
            writes.row(
                    kind.title,
                    put.withSpread(),
                    putAll.withSpread(),
                    put.over(putAll),
                    write.withSpread(),
                    put.over(write));
        }
        System.out.println(writes);
    }

    private static void printThreads(Results results) {
        var table = new MarkdownTable(
                        "One partition, in elapsed ns over the operations of all threads.",
                        "Work",
                        "One thread",
                        "Two threads",
                        "Speed-up")
                .named("two-threads");
        for (ThreadsRun.Work work : ThreadsRun.Work.values()) {
            Samples one = results.get(work.figure(1));
            Samples two = results.get(work.figure(2));
            table.row(work.title, one.withSpread(), two.withSpread(), one.over(two));
        }
        System.out.println(table);
    }
}
