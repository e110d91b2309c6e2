package dev.shardleaf.bench.strings;

import static dev.shardleaf.bench.embedded.KeyValueStore.VALUE_BYTES;

import dev.shardleaf.bench.bytes.ByteStore;
import dev.shardleaf.bench.bytes.OffHeap;
import dev.shardleaf.bench.embedded.SingleKeyRun;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** One contender's turn at string keys. A value follows from its key's position. */
final class StringsRun {
    private static final int OVERWRITTEN = Values.LOADED + 1;

    private final ByteStore store;
    private final List<byte[]> keys;
    private final byte[] value = new byte[VALUE_BYTES];

    private StringsRun(ByteStore store, List<byte[]> keys) {
        this.store = store;
        this.keys = keys;
    }

    /** Takes the contender, a directory, the file, the column or nothing, and the entry count. */
    public static void main(String[] args) {
        Forked.run(() -> {
            List<byte[]> keys = CsvKeys.read(Path.of(args[2]), args[3], Integer.parseInt(args[4]));
            var shape = new ByteStore.Shape(Path.of(args[1]), keys.size(), meanBytes(keys), VALUE_BYTES);
            Forked.report(new StringsRun(OffHeap.valueOf(args[0]).open(shape), keys).measure());
        });
    }

    static double meanBytes(List<byte[]> keys) {
        return keys.stream().mapToInt(key -> key.length).average().orElseThrow();
    }

    private Map<String, Double> measure() throws Exception {
        double putNew = write(index -> index, Values.LOADED);
        store.fillCaches();
        read(randomPositions(0), Values.LOADED); // Warms the JIT.
        double get = read(randomPositions(1), Values.LOADED);
        double overwrite = write(randomPositions(2), OVERWRITTEN);
        read(randomPositions(2), OVERWRITTEN);
        return Map.of(SingleKeyRun.PUT_NEW, putNew, SingleKeyRun.GET, get, SingleKeyRun.OVERWRITE, overwrite);
    }

    private IntUnaryOperator randomPositions(long series) {
        return index -> Keys.pick(series * keys.size() + index, keys.size());
    }

    private double write(IntUnaryOperator positions, int version) throws Exception {
        long start = System.nanoTime();
        for (int index = 0; index < keys.size(); index++) {
            int position = positions.applyAsInt(index);
            store.put(keys.get(position), Values.fill(value, position, version));
        }
        store.settle();
        return (System.nanoTime() - start) / (double) keys.size();
    }

    private double read(IntUnaryOperator positions, int version) throws Exception {
        long start = System.nanoTime();
        for (int index = 0; index < keys.size(); index++) {
            int position = positions.applyAsInt(index);
            Values.check(store.get(keys.get(position)), VALUE_BYTES, position, version);
        }
        return (System.nanoTime() - start) / (double) keys.size();
    }
}
