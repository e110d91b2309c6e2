package dev.shardleaf.bench.embedded;

import static dev.shardleaf.bench.embedded.KeyValueStore.VALUE_BYTES;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Map;

/** One contender's turn at single keys: it is loaded, read and overwritten by one thread. */
public final class SingleKeyRun {
    public static final String PUT_NEW = "`put`, new keys";
    public static final String GET = "`get`";
    public static final String OVERWRITE = "`put`, overwriting";
    public static final String COLLECTION_MILLIS = "collection";

    public static final int OVERWRITTEN = Values.LOADED + 1;

    private final KeyValueStore store;
    private final int entries;
    private final byte[] value = new byte[VALUE_BYTES];

    public SingleKeyRun(KeyValueStore store, int entries) {
        this.store = store;
        this.entries = entries;
    }

    /** Takes the contender, the entry count and a directory. */
    public static void main(String[] args) {
        Forked.run(() -> {
            KeyValueStore store = Contender.valueOf(args[0]).open(Path.of(args[2]));
            Forked.report(new SingleKeyRun(store, Integer.parseInt(args[1])).measure());
        });
    }

    /** Returns nanoseconds per operation, and the time that the collector took in all. */
    public Map<String, Double> measure() throws Exception {
        int operations = entries / 5;
        double putNew = nanosEach(entries, this::load);
        store.fillCaches();
        read(0, operations / 2, Values.LOADED); // Warms the JIT.
        double get = nanosEach(operations, () -> read(operations, operations, Values.LOADED));
        double overwrite = nanosEach(operations, () -> overwrite(2L * operations, operations));
        double collectionMillis = collectionMillis();
        read(2L * operations, operations / 10, OVERWRITTEN);
        return Map.of(PUT_NEW, putNew, GET, get, OVERWRITE, overwrite, COLLECTION_MILLIS, collectionMillis);
    }

    private void load() throws Exception {
        for (int index = 0; index < entries; index++) {
            long key = Keys.at(index);
            store.put(key, Values.fill(value, key, Values.LOADED));
        }
        store.settle();
    }

    private void read(long firstDraw, int count, int version) throws Exception {
        for (int i = 0; i < count; i++) {
            long key = Keys.at(Keys.pick(firstDraw + i, entries));
            Values.check(store.get(key), VALUE_BYTES, key, version);
        }
    }

    private void overwrite(long firstDraw, int count) throws Exception {
        for (int i = 0; i < count; i++) {
            long key = Keys.at(Keys.pick(firstDraw + i, entries));
            store.put(key, Values.fill(value, key, OVERWRITTEN));
        }
        store.settle();
    }

    private static double nanosEach(int operations, Forked.Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / (double) operations;
    }

    private static double collectionMillis() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToDouble(GarbageCollectorMXBean::getCollectionTime)
                .sum();
    }
}
