package dev.shardleaf.bench.strings;

import dev.shardleaf.bench.bytes.OffHeap;
import dev.shardleaf.bench.embedded.SingleKeyRun;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Runs {@code ./shardleaf-bench strings}. */
public final class StringsSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench strings --file CSV [options]
              --file CSV         a UTF-8 file with a header
              --key COLUMN       the header's name of the column that has the keys (default: the first)
              --contenders LIST  any of shardleaf,shardleaf-hash,lmdb,rocksdb,mvstore,chronicle,ignite (default: all)
              --entries N        at most 5000000; the file's keys repeat, numbered, to make them (default: 1000000)
              --forks N          fresh JVMs for each contender (default: 3)
            """;

    private static final int MOST_ENTRIES = 5_000_000; // The keys are on each contender's heap.

    private final Path file;
    private final String column;
    private final List<OffHeap> contenders;
    private final int entries;
    private final int forks;
    private final double meanKeyBytes;

    private StringsSuite(Options options) {
        file = Path.of(options.text("--file", ""));
        column = options.text("--key", "");
        contenders = options.choices("--contenders", OffHeap.class);
        entries = options.number("--entries", 1, 1_000_000);
        forks = options.number("--forks", 1, 3);
        if (!Files.isRegularFile(file)) {
            throw new UsageException("--file must name a CSV file, which '" + file + "' is not.");
        }
        if (entries > MOST_ENTRIES) {
            throw new UsageException("--entries takes at most " + MOST_ENTRIES + ".");
        }
        meanKeyBytes = StringsRun.meanBytes(CsvKeys.read(file, column, entries));
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, StringsSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        String caption = String.format(
                Locale.ROOT,
                "%,d string keys of %.1f bytes on average, with 100-byte values, in ns a call.",
                entries,
                meanKeyBytes);
        new Race(contenders, forks, StringsRun.class, file, column, entries)
                .print("strings", caption, List.of(SingleKeyRun.GET, SingleKeyRun.PUT_NEW, SingleKeyRun.OVERWRITE));
    }
}
