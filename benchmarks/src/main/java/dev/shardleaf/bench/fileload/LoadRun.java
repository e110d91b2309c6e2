package dev.shardleaf.bench.fileload;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.input.InputFile;
import dev.shardleaf.cli.input.InputOptions;
import dev.shardleaf.cli.load.FileLoad;
import dev.shardleaf.cli.load.LoadResult;
import dev.shardleaf.cli.load.TargetTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A fresh JVM that does what {@code shardleaf load --index hash} does, for each of two files, into one store. */
public final class LoadRun {
    private static final String TABLE = "rows";
    private static final int CHECKED_KEYS = 100_000;

    private LoadRun() {}

    /** Takes the kind of file, the keys in each, both files, and a directory for the store if it is to have one. */
    public static void main(String[] args) {
        Forked.run(() -> {
            long keys = Long.parseLong(args[1]);
            Path first = Path.of(args[2]);
            Store.Builder builder = Store.builder().maxMemory((64 << 20) + 120 * keys);
            try (Store store = (args[4].isEmpty() ? builder : builder.directory(Path.of(args[4]))).open()) {
                long writtenBefore = bytesWritten();
                LoadResult firstLoad = load(store, first);
                long written = bytesWritten() - writtenBefore;
                LoadResult secondLoad = load(store, Path.of(args[3]));
                check(store.table(TABLE, Codecs.STRING, Codecs.BYTES), KeyFile.valueOf(args[0]), 2 * keys);
                Forked.report(Map.of(
                        "first", firstLoad.elapsed().toNanos() / 1e9,
                        "second", secondLoad.elapsed().toNanos() / 1e9,
                        "bytesPerKey", (double) firstLoad.usedBytes() / keys,
                        "written", (double) written / (Files.size(first) - keys)));
            }
        });
    }

    private static LoadResult load(Store store, Path path) {
        long startNanos = System.nanoTime();
        var progress = new Progress(new PrintWriter(Writer.nullWriter()), false);
        try (var file = new InputFile(path, new InputOptions("1", false, null, null, null, null, null, null))) {
            var load = new FileLoad(file, OnDuplicate.FAIL, Runtime.getRuntime().availableProcessors(), progress);
            return new TargetTable(TABLE, IndexKind.HASH, null).load(store, load, startNanos);
        }
    }

    private static void check(Table<String, byte[]> table, KeyFile kind, long keys) {
        boolean complete = table.size() == keys && !table.containsKey(kind.key(keys + 1));
        for (int i = 0; i < CHECKED_KEYS; i++) {
            complete &= table.containsKey(kind.key(1 + Math.floorMod(Keys.at(i), keys)));
        }
        if (!complete) {
            throw new IllegalStateException("The table does not hold the keys of the files.");
        }
    }

    /** Returns what this process has passed to write calls, or 0 where the system does not tell. */
    private static long bytesWritten() throws IOException {
        Path counters = Path.of("/proc/self/io");
        Matcher written =
                Pattern.compile("wchar: (\\d+)").matcher(Files.exists(counters) ? Files.readString(counters) : "");
        return written.find() ? Long.parseLong(written.group(1)) : 0;
    }
}
