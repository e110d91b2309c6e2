package dev.shardleaf.bench.bulk;

import static dev.shardleaf.bench.embedded.KeyValueStore.VALUE_BYTES;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** One contender's turn at batches and scans. Figures are nanoseconds for a row, making and checking it included. */
public final class BulkRun {
    public static final String LOAD = "Load";
    static final String SECOND_LOAD = "As many more";
    public static final String GET_ALL = "`getAll`";
    public static final String PUT_ALL = "`putAll`, overwriting";
    public static final String PUT_ALL_NEW = "`putAll`, new keys";
    public static final String SCAN = "Full scan";
    public static final int BATCH = 1_000;

    private static final int OVERWRITTEN = Values.LOADED + 1;

    enum Order {
        SCATTERED,
        SORTED
    }

    private final BulkStore store;
    private final int entries;
    private final long[] keys = new long[BATCH];
    private final byte[][] values = new byte[BATCH][VALUE_BYTES];

    @FunctionalInterface
    private interface Write {
        void accept(long[] keys, byte[][] values) throws Exception;
    }

    /** The entries must make whole batches. */
    public BulkRun(BulkStore store, int entries) {
        this.store = store;
        this.entries = entries;
    }

    /** Takes the contender, a directory, the order and the entry count. */
    public static void main(String[] args) {
        Forked.run(() -> {
            int entries = Integer.parseInt(args[3]);
            boolean sorted = Order.valueOf(args[2]) == Order.SORTED;
            int most = sorted ? 2 * entries : entries + added(entries);
            var run = new BulkRun(Contender.valueOf(args[0]).open(Path.of(args[1]), most), entries);
            Forked.report(sorted ? run.sorted() : run.scattered());
        });
    }

    public Map<String, Double> scattered() throws Exception {
        var figures = new HashMap<String, Double>();
        int operations = wholeBatches(entries / 5);
        figures.put(LOAD, write(store::putAll, entries, Keys::at, Values.LOADED));
        store.fillCaches();
        read(operations, existing(0), Values.LOADED); // Warms the JIT.
        figures.put(GET_ALL, read(operations, existing(operations), Values.LOADED));
        figures.put(SCAN, scanWarm(Keys::at));
        write(store::putAll, wholeBatches(operations / 2), existing(3L * operations), OVERWRITTEN); // Warms the JIT.
        figures.put(PUT_ALL, write(store::putAll, operations, existing(2L * operations), OVERWRITTEN));
        read(operations, existing(2L * operations), OVERWRITTEN);
        LongUnaryOperator fresh = index -> Keys.at(entries + index);
        figures.put(PUT_ALL_NEW, write(store::putAll, added(entries), fresh, Values.LOADED));
        read(added(entries), fresh, Values.LOADED);
        return figures;
    }

    Map<String, Double> sorted() throws Exception {
        double load = write(store::appendAll, entries, index -> index, Values.LOADED);
        double scan = scanWarm(index -> index);
        double secondLoad = write(store::appendAll, entries, index -> entries + index, Values.LOADED);
        read(wholeBatches(entries / 50), index -> entries + 50 * index, Values.LOADED);
        return Map.of(LOAD, load, SCAN, scan, SECOND_LOAD, secondLoad);
    }

    public static int wholeBatches(int rows) {
        return rows / BATCH * BATCH;
    }

    private static int added(int entries) {
        return wholeBatches(entries / 10);
    }

    private LongUnaryOperator existing(long firstDraw) {
        return index -> Keys.at(Keys.pick(firstDraw + index, entries));
    }

    private double write(Write call, int rows, LongUnaryOperator keyAt, int version) throws Exception {
        long start = System.nanoTime();
        for (int first = 0; first < rows; first += BATCH) {
            for (int i = 0; i < BATCH; i++) {
                keys[i] = keyAt.applyAsLong((long) first + i);
                Values.fill(values[i], keys[i], version);
            }
            call.accept(keys, values);
        }
        store.settle();
        return (System.nanoTime() - start) / (double) rows;
    }

    private double read(int rows, LongUnaryOperator keyAt, int version) throws Exception {
        long start = System.nanoTime();
        for (int first = 0; first < rows; first += BATCH) {
            for (int i = 0; i < BATCH; i++) {
                keys[i] = keyAt.applyAsLong((long) first + i);
            }
            store.getAll(keys, (key, value) -> Values.check(value, VALUE_BYTES, key, version));
        }
        return (System.nanoTime() - start) / (double) rows;
    }

    /** Times the second of two scans. */
    private double scanWarm(LongUnaryOperator keyAt) throws Exception {
        long keySum = LongStream.range(0, entries).map(keyAt).sum();
        scan(keySum);
        return scan(keySum);
    }

    private double scan(long keySum) throws Exception {
        var found = new LongSummaryStatistics();
        long start = System.nanoTime();
        store.scan((key, value) -> {
            Values.check(value, VALUE_BYTES, key, Values.LOADED);
            found.accept(key);
        });
        long nanos = System.nanoTime() - start;
        if (found.getCount() != entries || found.getSum() != keySum) {
            throw new IllegalStateException(
                    "The scan's %d keys are not the %d that were loaded.".formatted(found.getCount(), entries));
        }
        return nanos / (double) entries;
    }
}
