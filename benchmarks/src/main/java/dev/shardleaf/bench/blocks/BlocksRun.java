package dev.shardleaf.bench.blocks;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.SizeRange;
import dev.shardleaf.bench.harness.Values;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One contender's turn: ascending keys go into its free list, and then into its tree, batch by batch. */
final class BlocksRun {
    static final String INSERT = "`insertDataRows`";
    static final String INDEX = "Tree `putAll`, or `put`";
    static final int BATCH = 1_000;

    enum Contender implements Race.Entrant {
        SHARDLEAF,
        IGNITE;

        @Override
        public String title() {
            return this == IGNITE ? "Apache Ignite" : "Shardleaf";
        }

        @Override
        public List<String> jvmFlags() {
            return this == IGNITE ? Peers.igniteFlags() : Setting.jvmFlags("1g");
        }
    }

    private final Blocks blocks;
    private final SizeRange sizes;
    private long nextKey;

    private BlocksRun(Blocks blocks, SizeRange sizes) {
        this.blocks = blocks;
        this.sizes = sizes;
    }

    /** Takes the contender, a directory, the value sizes and the entry count. */
    public static void main(String[] args) {
        Forked.run(() -> {
            Blocks blocks = Contender.valueOf(args[0]) == Contender.IGNITE
                    ? Peers.open("IgniteBlocks", Blocks.class, Path.of(args[1]))
                    : new ShardleafBlocks();
            var run = new BlocksRun(blocks, SizeRange.parse(args[2]));
            int batches = Integer.parseInt(args[3]) / BATCH;
            run.write(batches); // Warms the JIT.
            Map<String, Double> figures = run.write(batches);
            run.check();
            Forked.report(figures);
        });
    }

    private Map<String, Double> write(int batches) throws Exception {
        long insertNanos = 0;
        long indexNanos = 0;
        byte[][] values = new byte[BATCH][];
        for (int batch = 0; batch < batches; batch++, nextKey += BATCH) {
            Arrays.setAll(values, i -> Values.fill(new byte[sizes.sizeOf(nextKey + i)], nextKey + i, Values.LOADED));
            blocks.prepare(nextKey, values);
            long start = System.nanoTime();
            blocks.insertRows();
            long inserted = System.nanoTime();
            blocks.indexRows();
            indexNanos += System.nanoTime() - inserted;
            insertNanos += inserted - start;
        }
        double rows = (double) batches * BATCH;
        return Map.of(INSERT, insertNanos / rows, INDEX, indexNanos / rows);
    }

    private void check() throws Exception {
        for (long key = 0; key < nextKey; key++) {
            Values.check(blocks.find(key), sizes.sizeOf(key), key, Values.LOADED);
        }
    }
}
