package dev.shardleaf.bench.hash;

import dev.shardleaf.Table;
import dev.shardleaf.bench.embedded.SingleKeyRun;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One contender's turn: the workload on one store, which warms the JIT, and then again on a second. */
final class PeerRun {
    static final String BYTES_PER_ENTRY = "bytes";
    static final String COLD_PUT = "cold put";
    static final String GET_ALL = "getAll";

    private static final int BATCH = 1_000;

    enum Contender {
        SHARDLEAF,
        SHARDLEAF_256,
        CHRONICLE
    }

    private PeerRun() {}

    /** Takes the contender and the entry count. */
    public static void main(String[] args) {
        Forked.run(() -> {
            int entries = Integer.parseInt(args[1]);
            Contender contender = Contender.valueOf(args[0]);
            Map<String, Double> cold = measure(open(contender, entries), entries);
            Map<String, Double> figures = measure(open(contender, entries), entries);
            figures.put(COLD_PUT, Objects.requireNonNull(cold.get(SingleKeyRun.PUT_NEW)));
            Forked.report(figures);
        });
    }

    private static Map<String, Double> measure(HashStore store, int entries) throws Exception {
        var figures = new HashMap<>(new SingleKeyRun(store, entries).measure());
        figures.put(BYTES_PER_ENTRY, store.usedBytes() / (double) entries);
        if (store instanceof ShardleafHashStore ours) {
            figures.put(GET_ALL, timeGetAll(ours.table, entries));
        }
        return figures;
    }

    private static HashStore open(Contender contender, int entries) throws ReflectiveOperationException {
        return contender == Contender.CHRONICLE
                ? Peers.openSized("ChronicleStore", HashStore.class, entries)
                : new ShardleafHashStore(contender == Contender.SHARDLEAF ? 1 : 256);
    }

    /** Reads the random keys that the workload has overwritten. The clock covers only the calls. */
    private static double timeGetAll(Table<Long, byte[]> table, int entries) {
        int batches = entries / 5 / BATCH;
        long nanos = 0;
        for (int batch = 0; batch < batches; batch++) {
            long firstDraw = 2L * (entries / 5) + (long) batch * BATCH;
            List<Long> keys = LongStream.range(firstDraw, firstDraw + BATCH)
                    .mapToObj(draw -> Keys.at(Keys.pick(draw, entries)))
                    .toList();
            long start = System.nanoTime();
            List<byte @Nullable []> values = table.getAll(keys);
            nanos += System.nanoTime() - start;
            for (int i = 0; i < BATCH; i++) {
                Values.check(values.get(i), HashStore.VALUE_BYTES, keys.get(i), SingleKeyRun.OVERWRITTEN);
            }
        }
        return nanos / (double) (batches * BATCH);
    }
}
