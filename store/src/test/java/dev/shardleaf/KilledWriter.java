package dev.shardleaf;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * A process that writes numbered batches until it is killed, and prints each number once the batch has returned. Batch
 * n sets the keys of slot {@code n % SLOTS} to n, by turns as a plain batch and as a bulk load.
 */
final class KilledWriter {
    static final int SLOTS = 16;
    static final int KEYS_PER_SLOT = 200;

    private KilledWriter() {}

    static Table<Long, String> table(Store store) {
        return store.table(
                "t", Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(4));
    }

    static boolean isBulkLoad(long batch) {
        return batch % 7 == 0;
    }

    static List<Long> keysOf(long batch) {
        return LongStream.range(0, KEYS_PER_SLOT)
                .map(i -> i * SLOTS + batch % SLOTS)
                .boxed()
                .toList();
    }

    /** Takes the directory, the durability and the first number. */
    public static void main(String[] args) {
        Store store = Store.builder()
                .directory(Path.of(args[0]))
                .durability(Durability.valueOf(args[1]))
                .checkpointAfter(1)
                .open();
        Table<Long, String> table = table(store);
        for (long batch = Long.parseLong(args[2]); !System.out.checkError(); batch++) {
            Map<Long, String> rows = new HashMap<>();
            for (long key : keysOf(batch)) {
                rows.put(key, batch + " " + "x".repeat((int) (key + batch) % 100));
            }
            if (isBulkLoad(batch)) {
                bulkLoad(table, rows);
            } else {
                table.putAll(rows);
            }
            System.out.println(batch);
        }
    }

    private static void bulkLoad(Table<Long, String> table, Map<Long, String> rows) {
        try (BulkLoad<Long, String> load = table.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
            try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                rows.forEach(writer::put);
            }
            load.commit();
        }
    }
}
