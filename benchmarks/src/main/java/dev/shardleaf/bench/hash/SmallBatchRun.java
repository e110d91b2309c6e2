package dev.shardleaf.bench.hash;

import dev.shardleaf.Batch;
import dev.shardleaf.Table;
import dev.shardleaf.bench.harness.Forked;
import java.util.HashMap;
import java.util.List;

/** Writes batches of 1,000 new keys to one hash table as it grows, through the public API. Values are empty. */
final class SmallBatchRun {
    static final int BATCH = 1_000;

    private static final int BATCHES = 200;
    private static final int FILLING_BATCH = 2_000_000;
    private static final byte[] VALUE = {};

    private final Table<Long, byte[]> table = new ShardleafHashStore(256).table;
    private final Batch<Long, byte[]> batch = table.newBatch();
    private long keys;

    /** Takes the greatest entry count. */
    public static void main(String[] args) {
        Forked.run(() -> {
            var run = new SmallBatchRun();
            var figures = new HashMap<String, Double>();
            for (int size : sizes(Integer.parseInt(args[0]))) {
                figures.put(Integer.toString(size), run.microsPerBatchAt(size));
            }
            Forked.report(figures);
        });
    }

    static List<Integer> sizes(int entries) {
        return List.of(entries / 100, entries / 10, entries);
    }

    /** Returns a mean, so that the batches which pay for a split count. */
    private double microsPerBatchAt(int size) {
        while (keys < size) {
            write((int) Math.min(size - keys, keys < FILLING_BATCH / 4 ? BATCH : FILLING_BATCH));
        }
        long nanos = 0;
        for (int round = 0; round < BATCHES; round++) {
            nanos += write(BATCH);
        }
        if (table.size() != keys) {
            throw new IllegalStateException("The table has " + table.size() + " rows, not " + keys + ".");
        }
        return nanos / 1e3 / BATCHES;
    }

    private long write(int count) {
        long start = System.nanoTime();
        batch.clear();
        for (int i = 0; i < count; i++) {
            batch.put(keys++, VALUE);
        }
        table.write(batch);
        return System.nanoTime() - start;
    }
}
