package dev.shardleaf.bench.hash;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.core.internal.row.WordSorter;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.hashindex.internal.BulkMerge;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.hashindex.internal.NewEntries;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Bulk merges into the 256 indexes of a table, below the store. A merge reads no row, so there are none: hashes are
 * random, and links are made up.
 */
final class MergeRun implements NewEntries {
    static final String NANOS = " nanos";
    static final String WRITES = " writes";
    static final String PAGES = " pages";

    private static final int PARTITIONS = 256;

    /** Each step merges into what those before it have left. */
    enum Step {
        FIRST(1),
        HUNDREDTH(100),
        TENTH(10),
        SECOND(1);

        private final int divisor;

        Step(int divisor) {
            this.divisor = divisor;
        }

        int keys(int entries) {
            return entries / divisor / PARTITIONS * PARTITIONS;
        }
    }

    private final PagePool pool = new PagePool(1L << 36, 4096, "Never closed.");
    private final List<HashTable> tables = Stream.generate(() -> new PageOwner(pool))
            .map(owner -> new HashTable(owner, new RowHeap(owner, 1).reader(), KeyOrder.hashedBy(Secrets.fresh())))
            .limit(PARTITIONS)
            .toList();
    private final WordSorter byRank = new WordSorter();
    private long[] hashes = {};
    private long drawn;

    /** Takes the entry count. */
    public static void main(String[] args) {
        Forked.run(() -> Forked.report(new MergeRun().measure(Integer.parseInt(args[0]))));
    }

    @Override
    public int size() {
        return hashes.length;
    }

    @Override
    public long hash(int index) {
        return hashes[index];
    }

    @Override
    public long link(int index) {
        return index + 1L;
    }

    private Map<String, Double> measure(int entries) {
        var figures = new HashMap<String, Double>();
        for (Step step : Step.values()) {
            long nanos = 0;
            long writes = 0;
            for (HashTable table : tables) {
                stage(step.keys(entries) / PARTITIONS);
                writes -= table.pageWrites();
                long start = System.nanoTime();
                BulkMerge.prepare(table, this).commit();
                nanos += System.nanoTime() - start;
                writes += table.pageWrites();
            }
            figures.put(step + NANOS, nanos / (double) step.keys(entries));
            figures.put(step + WRITES, (double) writes);
            figures.put(step + PAGES, pool.usedBytes() / (double) pool.pageSize());
        }
        return figures;
    }

    private void stage(int keys) {
        byRank.reset(keys);
        for (int i = 0; i < keys; i++) {
            byRank.set(i, KeyOrder.rankOf(Keys.at(drawn + i)));
        }
        byRank.sort(0, keys);
        hashes = new long[keys];
        Arrays.setAll(hashes, i -> Keys.at(drawn + byRank.origin(i)));
        drawn += keys;
    }
}
