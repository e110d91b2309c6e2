package dev.shardleaf.bench.durable;

import dev.shardleaf.Batch;
import dev.shardleaf.BulkLoad;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.StoreStats;
import dev.shardleaf.Table;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** One measurement, in a JVM of its own. It checks what it wrote, after the clock has stopped. */
final class DurableRun {
    static final int VALUE_BYTES = 100;
    static final int THREADS = 16;

    private static final int BATCH = 1_000;
    private static final int CHECKED_ROWS = 10_000;
    private static final long PUT_NANOS = 1_000_000_000;

    enum Job {
        SYNCED_BATCHES,
        WRITTEN_BATCHES,
        /** Writes synced batches, and ends without closing the store. */
        CRASH,
        /** Opens the store and closes it. */
        CLOSE,
        SINGLE_PUTS,
        BULK_LOAD,
        TINY_BULK_LOAD,
        REOPEN,
        SORTED_LOAD
    }

    private final Contender contender;
    private final int entries;
    private final Path directory;

    private DurableRun(Contender contender, int entries, Path directory) {
        this.contender = contender;
        this.entries = entries;
        this.directory = directory;
    }

    public static void main(String[] args) {
        var run = new DurableRun(Contender.valueOf(args[1]), Integer.parseInt(args[2]), Path.of(args[3]));
        Forked.run(() -> Forked.report(
                switch (Job.valueOf(args[0])) {
                    case SYNCED_BATCHES -> run.batches(true);
                    case WRITTEN_BATCHES -> run.batches(false);
                    case CRASH -> run.crash();
                    case CLOSE -> run.close();
                    case SINGLE_PUTS -> run.singlePuts();
                    case BULK_LOAD -> run.bulkLoad(VALUE_BYTES);
                    case TINY_BULK_LOAD -> run.bulkLoad(0);
                    case REOPEN -> run.reopen();
                    case SORTED_LOAD -> run.sortedLoad();
                }));
    }

    private Map<String, Double> batches(boolean synced) throws Exception {
        DurableStore store = contender.in(directory);
        store.open(synced);
        long bytesBefore = writtenBytes();
        long start = System.nanoTime();
        writeBatches(store);
        long written = System.nanoTime();
        check(store);
        long checked = System.nanoTime();
        store.settleAndClose();
        double nanos = written - start + System.nanoTime() - checked;
        return Map.of(
                "writing", (written - start) / (double) entries,
                "settled", nanos / entries,
                "bytes", perPayloadByte(writtenBytes() - bytesBefore, VALUE_BYTES));
    }

    private Map<String, Double> crash() throws Exception {
        DurableStore store = contender.in(directory);
        store.open(true);
        writeBatches(store);
        return Map.of();
    }

    private Map<String, Double> close() {
        Store.builder().directory(directory).open().close();
        return Map.of();
    }

    private void writeBatches(DurableStore store) throws Exception {
        byte[] value = new byte[VALUE_BYTES];
        for (int index = 0; index < entries; index++) {
            long key = Keys.at(index);
            store.add(key, Values.fill(value, key, Values.LOADED));
            if ((index + 1) % BATCH == 0 || index + 1 == entries) {
                store.write();
            }
        }
    }

    private Map<String, Double> singlePuts() throws Exception {
        DurableStore store = contender.in(directory);
        store.open(true);
        AtomicLong next = new AtomicLong();
        putsPerSecond(store, THREADS, next); // For the compiler.
        putsPerSecond(store, THREADS, next);
        Map<String, Double> figures =
                Map.of("one", putsPerSecond(store, 1, next), "many", putsPerSecond(store, THREADS, next));
        for (long index = 0; index < next.get(); index++) {
            Values.check(store.get(Keys.at(index)), VALUE_BYTES, Keys.at(index), Values.LOADED);
        }
        return figures;
    }

    private static double putsPerSecond(DurableStore store, int threads, AtomicLong next) throws Exception {
        long first = next.get();
        long start = System.nanoTime();
        Callable<Boolean> writer = () -> {
            byte[] value = new byte[VALUE_BYTES];
            while (System.nanoTime() - start < PUT_NANOS) {
                long key = Keys.at(next.getAndIncrement());
                store.put(key, Values.fill(value, key, Values.LOADED));
            }
            return true;
        };
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        for (Future<Boolean> done : pool.invokeAll(Collections.nCopies(threads, writer))) {
            done.get();
        }
        pool.shutdown();
        return (next.get() - first) * 1e9 / (System.nanoTime() - start);
    }

    /** Counts all that is written from the creation of the directory to its close. */
    private Map<String, Double> bulkLoad(int valueBytes) throws IOException {
        long bytesBefore = writtenBytes();
        try (Store store = Store.builder().directory(directory).open();
                var load = ShardleafDirectory.tableOf(store, contender.index()).bulkLoad(BulkLoad.OnDuplicate.FAIL)) {
            try (var writer = load.writer()) {
                byte[] value = new byte[valueBytes];
                for (int index = 0; index < entries; index++) {
                    writer.put(Keys.at(index), Values.fill(value, Keys.at(index), Values.LOADED));
                }
            }
            load.commit();
        }
        double bytes = perPayloadByte(writtenBytes() - bytesBefore, valueBytes);
        try (Store store = Store.builder().directory(directory).readOnly(true).open()) {
            check(ShardleafDirectory.tableOf(store, contender.index()), valueBytes);
        }
        return Map.of("bytes", bytes);
    }

    private Map<String, Double> reopen() {
        long start = System.nanoTime();
        Store store = Store.builder().directory(directory).open();
        double millis = (System.nanoTime() - start) / 1e6;
        StoreStats stats = store.stats();
        check(ShardleafDirectory.tableOf(store, contender.index()), VALUE_BYTES);
        return Map.of("millis", millis, "log", stats.logBytes() / 1e6);
    }

    /** The keys are sorted before the clock starts. Both kinds of table are compared with a tree, which is the faster to load so. */
    private Map<String, Double> sortedLoad() {
        long[] keys = LongStream.range(0, entries).map(Keys::at).sorted().toArray();
        long start = System.nanoTime();
        Table<Long, byte[]> table = ShardleafDirectory.tableOf(Store.builder().open(), IndexKind.TREE);
        Batch<Long, byte[]> batch = table.newBatch();
        byte[] value = new byte[VALUE_BYTES];
        for (int index = 0; index < entries; index++) {
            batch.put(keys[index], Values.fill(value, keys[index], Values.LOADED));
            if ((index + 1) % BATCH == 0 || index + 1 == entries) {
                table.write(batch);
                batch.clear();
            }
        }
        double millis = (System.nanoTime() - start) / 1e6;
        check(table, VALUE_BYTES);
        return Map.of("millis", millis);
    }

    private void check(Table<Long, byte[]> table, int valueBytes) {
        if (table.size() != entries) {
            throw new IllegalStateException("The table has " + table.size() + " of " + entries + " rows.");
        }
        sample().forEach(key -> Values.check(table.get(key), valueBytes, key, Values.LOADED));
    }

    private void check(DurableStore store) throws Exception {
        for (long key : sample().toArray()) {
            Values.check(store.get(key), VALUE_BYTES, key, Values.LOADED);
        }
    }

    private LongStream sample() {
        return LongStream.range(0, CHECKED_ROWS).map(draw -> Keys.at(Keys.pick(draw, entries)));
    }

    private double perPayloadByte(long bytes, int valueBytes) {
        return bytes / ((double) entries * (Long.BYTES + valueBytes));
    }

    /** Returns the bytes that this process has passed to write calls, as Linux counts them. Elsewhere it returns 0. */
    private static long writtenBytes() throws IOException {
        Path counters = Path.of("/proc/self/io");
        return !Files.exists(counters)
                ? 0
                : Files.readAllLines(counters).stream()
                        .filter(line -> line.startsWith("wchar: "))
                        .mapToLong(line -> Long.parseLong(line.substring("wchar: ".length())))
                        .sum();
    }
}
