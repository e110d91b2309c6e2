package dev.shardleaf.bench.loads;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.partition.RawTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** A forked JVM that runs each {@link Load} that it is asked for in a fresh table, checks it, and reports. Loads reuse the memory of those before, since its first touch is slow and erratic. */
public final class LoadRun {
    static final String STORE_BYTES = "store";
    static final String TREE_BYTES = "tree";

    private static final String TABLE = "load";

    private LoadRun() {}

    public static void main(String[] args) {
        int rows = Integer.parseInt(args[0]);
        Forked.run(() -> {
            try (Store store =
                    Store.builder().maxMemory((64 << 20) + 256L * rows).open()) {
                Forked.serve(command -> measure(store, Load.parse(command), rows));
            }
        });
    }

    static Map<String, Double> measure(Store store, Load load, int rows) throws Exception {
        try {
            TableOptions options = TableOptions.defaults().partitions(load.partitions());
            Table<Long, byte[]> table = store.table(TABLE, Codecs.LONG, Codecs.BYTES, options);
            var blocks = new AtomicLong();
            List<Writer> writers = IntStream.range(0, load.writers())
                    .mapToObj(number -> new Writer(load, table, number, (rows + number) / load.writers(), blocks))
                    .toList();
            if (load.inTurns()) {
                runInTurns(writers);
            } else {
                runOnThreads(writers);
            }
            writers.forEach(Writer::close);
            check(table, rows);
            RawTable raw = Objects.requireNonNull(LocalStore.catalogOf(store).find(TABLE));
            return Map.of(
                    STORE_BYTES,
                    (double) store.stats().usedBytes(),
                    TREE_BYTES,
                    (double) raw.countIndexPages() * raw.pageBytes());
        } finally {
            store.dropTable(TABLE);
        }
    }

    private static void runInTurns(List<Writer> writers) {
        var random = new SplittableRandom(1);
        for (List<Writer> busy = new ArrayList<>(writers); !busy.isEmpty(); ) {
            int next = random.nextInt(busy.size());
            if (!busy.get(next).step()) {
                busy.remove(next);
            }
        }
    }

    private static void runOnThreads(List<Writer> writers) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(writers.size());
        try {
            List<Future<?>> running = new ArrayList<>();
            for (Writer writer : writers) {
                running.add(threads.submit(() -> finish(writer)));
            }
            for (Future<?> writer : running) {
                writer.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    private static void finish(Writer writer) {
        for (boolean more = true; more; ) {
            more = writer.step();
        }
    }

    private static void check(Table<Long, byte[]> table, int rows) {
        long found = 0;
        try (Cursor<Long, byte[]> cursor = table.scan()) {
            for (; cursor.next(); found++) {
                Values.check(cursor.value(), Writer.VALUE.length, 0, Values.LOADED);
            }
        }
        if (found != rows) {
            throw new IllegalStateException("The load wrote %,d rows, and the table has %,d.".formatted(rows, found));
        }
    }
}
