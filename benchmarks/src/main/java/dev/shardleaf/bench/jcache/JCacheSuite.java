package dev.shardleaf.bench.jcache;

import dev.shardleaf.bench.harness.Jmh;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.results.IterationResult;

/** Runs {@code ./shardleaf-bench jcache}. */
public final class JCacheSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench jcache [options]
              --shapes LIST    of long-bytes, string-string and long-object (default: all)
              --entries N      entries of the cache (default: 500000)
              --forks N        fresh JVMs for each provider and shape (default: 2)
            """ + Jmh.USAGE;
    private static final int USUAL_ENTRIES = 500_000;

    private final Jmh jmh;
    private final List<EntryShape> shapes;
    private final int entries;
    private final int forks;

    private JCacheSuite(Options options) {
        jmh = new Jmh(options);
        shapes = options.choices("--shapes", EntryShape.class);
        entries = options.number("--entries", 2 * JCacheBenchmark.BATCH, USUAL_ENTRIES);
        forks = options.number("--forks", 1, 2);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, JCacheSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        String caption = String.format(
                Locale.ROOT,
                "Caches of %,d entries, random keys and batches of %,d, in ns a key.",
                entries,
                JCacheBenchmark.BATCH);
        // Only a whole run of the usual size replaces the table in the docs.
        boolean isUsual = entries == USUAL_ENTRIES && shapes.size() == EntryShape.values().length;
        var table = new MarkdownTable(caption, "Entries", "Call", "Shardleaf", "Ehcache", "Times as fast")
                .named(isUsual ? "jcache" : "jcache-chosen");
        for (EntryShape shape : shapes) {
            var shardleaf = new Results();
            var ehcache = new Results();
            for (int fork = 0; fork < forks; fork++) {
                measure("Shardleaf", shape, shardleaf);
                measure("Ehcache", shape, ehcache);
            }
            for (String call : JCacheBenchmark.CALLS) {
                Samples ours = shardleaf.get(call);
                Samples theirs = ehcache.get(call);
                table.row(shape.title, "`" + call + "`", ours.withSpread(), theirs.withSpread(), theirs.over(ours));
            }
        }
        System.out.println(table);
    }

    private void measure(String provider, EntryShape shape, Results results) throws IOException {
        String subject = provider + " " + Options.label(shape);
        List<String> flags = new ArrayList<>(Setting.jvmFlags("1g"));
        flags.add("-XX:MaxDirectMemorySize=64g"); // Ehcache's tier is made of direct buffers.
        List<IterationResult> iterations = Jmh.run(
                subject,
                jmh.fork(JCacheBenchmark.class, flags)
                        .param("provider", provider)
                        .param("shape", shape.name())
                        .param("entries", Integer.toString(entries)));
        for (int i = 0; i < iterations.size(); i++) {
            String call = JCacheBenchmark.CALLS.get(i % JCacheBenchmark.CALLS.size());
            Jmh.sample(results, subject, call, Jmh.counter(iterations.get(i), "keys"));
        }
    }
}
