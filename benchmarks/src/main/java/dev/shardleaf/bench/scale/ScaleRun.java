package dev.shardleaf.bench.scale;

import dev.shardleaf.bench.bulk.BulkRun;
import dev.shardleaf.bench.bulk.ShardleafBulkStore;
import dev.shardleaf.bench.embedded.SingleKeyRun;
import dev.shardleaf.bench.harness.Forked;
import java.util.HashMap;

/** The workload of the suite {@code embedded} or {@code bulk}, on a table of one size. */
final class ScaleRun {
    static final String BYTES = "Bytes per entry";

    enum Calls {
        SINGLE,
        BATCH
    }

    private ScaleRun() {}

    /** Takes the entry count, a directory and the calls. */
    public static void main(String[] args) {
        Forked.run(() -> {
            int entries = Integer.parseInt(args[0]);
            var store = new ShardleafBulkStore(entries);
            if (Calls.valueOf(args[2]) == Calls.BATCH) {
                Forked.report(new BulkRun(store, entries).scattered());
            } else {
                var figures = new HashMap<>(new SingleKeyRun(store, entries).measure());
                figures.put(BYTES, store.usedBytes() / (double) entries);
                Forked.report(figures);
            }
        });
    }
}
