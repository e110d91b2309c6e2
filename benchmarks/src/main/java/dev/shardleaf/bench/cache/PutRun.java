package dev.shardleaf.bench.cache;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Values;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;

/** Times puts of new keys while an evicting table fills, and then as many again once it has turned over. */
public final class PutRun {
    private static final int VALUE_BYTES = 100;
    private static final int BATCH_ROWS = 1_000;
    private static final long WARM_UP_CAP_BYTES = 32 << 20;

    /** A row takes less, so this many bytes for each leave the store short of full. */
    private static final int AMPLE_BYTES_PER_ROW = 180;

    private enum Kind {
        TREE("Tree", IndexKind.TREE, 1, 0),
        TREE_READ("Tree, 2 gets between puts", IndexKind.TREE, 1, 2),
        HASH("Hash", IndexKind.HASH, 1, 0),
        HASH_READ("Hash, 2 gets between puts", IndexKind.HASH, 1, 2),
        TREE_BATCH("Tree, batches of 1,000", IndexKind.TREE, BATCH_ROWS, 0),
        HASH_BATCH("Hash, batches of 1,000", IndexKind.HASH, BATCH_ROWS, 0);

        final String label;
        final IndexKind index;
        final int batchRows;
        final int getsPerPut;

        Kind(String label, IndexKind index, int batchRows, int getsPerPut) {
            this.label = label;
            this.index = index;
            this.batchRows = batchRows;
            this.getsPerPut = getsPerPut;
        }
    }

    private final Kind kind;
    private final Table<Long, byte[]> table;
    private final Batch<Long, byte[]> batch;
    private final byte[] value = new byte[VALUE_BYTES];
    private int written;

    private PutRun(Store store, Kind kind) {
        this.kind = kind;
        this.table = store.table(
                "cache",
                Codecs.LONG,
                Codecs.BYTES,
                TableOptions.defaults().index(kind.index).evictWhenFull(true));
        this.batch = table.newBatch();
    }

    static MarkdownTable compare(long capBytes, int rounds) throws IOException {
        var table = new MarkdownTable(
                "Puts of random new keys with 100-byte values, under a cap of %d MiB.".formatted(capBytes >> 20),
                "Index",
                "Filling, ns per row",
                "Full, ns per row",
                "Share of the speed",
                "Full, p99.9 of a call in µs");
        for (Kind kind : Kind.values()) {
            var results = new Results();
            for (int round = 0; round < rounds; round++) {
                try (var fork = new Fork(kind.label, Setting.jvmFlags("512m"), PutRun.class, kind, capBytes)) {
                    results.add(fork.report());
                }
            }
            Samples filling = results.get("filling");
            Samples full = results.get("full");
            table.row(
                    kind.label,
                    filling.withSpread(),
                    full.withSpread(),
                    filling.over(full),
                    results.get("tail").withSpread());
        }
        return table;
    }

    public static void main(String[] args) {
        Forked.run(() -> {
            measure(Kind.valueOf(args[0]), WARM_UP_CAP_BYTES);
            Forked.report(measure(Kind.valueOf(args[0]), Long.parseLong(args[1])));
        });
    }

    private static Map<String, Double> measure(Kind kind, long capBytes) {
        try (Store store = Store.builder().maxMemory(capBytes).open()) {
            var run = new PutRun(store, kind);
            int calls = (int) (capBytes / AMPLE_BYTES_PER_ROW / kind.batchRows);
            long[] filling = run.time(calls);
            if (run.table.size() < run.written) {
                throw new IllegalStateException("The store evicted while it was meant to be filling.");
            }
            run.time(calls);
            long[] full = run.time(calls);
            Arrays.sort(full);
            store.verify();
            return Map.of(
                    "filling", (double) Arrays.stream(filling).sum() / calls / kind.batchRows,
                    "full", (double) Arrays.stream(full).sum() / calls / kind.batchRows,
                    "tail", full[(int) (calls * 0.999)] / 1e3);
        }
    }

    private long[] time(int calls) {
        long[] nanos = new long[calls];
        for (int call = 0; call < calls; call++) {
            long start = System.nanoTime();
            write();
            nanos[call] = System.nanoTime() - start;
            for (int get = 0; get < kind.getsPerPut; get++) {
                read(Keys.at(Keys.pick((long) written * kind.getsPerPut + get, written)));
            }
        }
        return nanos;
    }

    private void write() {
        if (kind.batchRows == 1) {
            long key = Keys.at(written++);
            table.put(key, Values.fill(value, key, Values.LOADED));
            return;
        }
        batch.clear();
        for (int row = 0; row < kind.batchRows; row++) {
            long key = Keys.at(written++);
            batch.put(key, Values.fill(value, key, Values.LOADED));
        }
        table.write(batch);
    }

    /** Reads make some rows of every page worth keeping, so that eviction leaves holes and no empty pages. */
    private void read(long key) {
        byte[] found = table.get(key);
        if (found != null) {
            Values.check(found, VALUE_BYTES, key, Values.LOADED);
        }
    }
}
