package dev.shardleaf.bench.embedded;

import static dev.shardleaf.bench.embedded.BatchKeys.BATCH;
import static dev.shardleaf.bench.embedded.KeyValueStore.VALUE_BYTES;

import dev.shardleaf.Batch;
import dev.shardleaf.Table;
import dev.shardleaf.bench.embedded.BatchKeys.Kind;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Turns;
import dev.shardleaf.bench.harness.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Batch calls against single calls. The calls take turns batch by batch, each with its own keys of one kind, so all see
 * the same table and the same noise. The clock covers only the calls: not making arguments, nor checking results.
 */
final class BatchRun {
    static final List<Kind> READ_KINDS = List.of(Kind.SCATTERED, Kind.CLUSTERED);

    private static final int BATCHES = 200;
    private static final int WARM_UP_ENTRIES = 50_000;

    enum Call {
        GET,
        GET_ALL,
        PUT,
        PUT_ALL,
        WRITE;

        String figure(Kind kind) {
            return this + " " + kind;
        }
    }

    private final Table<Long, byte[]> table;
    private final Batch<Long, byte[]> batch;
    private final BatchKeys batchKeys;
    private int version = Values.LOADED;

    private BatchRun(int entries) {
        table = ShardleafStore.loadedTable(entries);
        batch = table.newBatch();
        batchKeys = new BatchKeys(entries);
    }

    /** Takes the entry count. */
    public static void main(String[] args) {
        Forked.run(() -> {
            new BatchRun(WARM_UP_ENTRIES).measure(); // On a table of its own, so that the real one does not grow.
            Forked.report(new BatchRun(Integer.parseInt(args[0])).measure());
        });
    }

    /** Returns nanoseconds per key, for each call and kind. Reads go first, while every value is as it was loaded. */
    private Map<String, Double> measure() {
        var figures = new HashMap<String, Double>();
        for (Kind kind : READ_KINDS) {
            alternate(List.of(Call.GET, Call.GET_ALL), kind, figures);
        }
        for (Kind kind : Kind.values()) {
            alternate(List.of(Call.PUT, Call.PUT_ALL, Call.WRITE), kind, figures);
        }
        return figures;
    }

    private void alternate(List<Call> calls, Kind kind, Map<String, Double> figures) {
        for (int round = 0; round < BATCHES; round++) {
            for (Call call : Turns.of(calls, round)) {
                List<Long> keys = Arrays.stream(batchKeys.next(kind)).boxed().toList();
                long nanos = call == Call.GET || call == Call.GET_ALL ? timeRead(call, keys) : timeWrite(call, keys);
                figures.merge(call.figure(kind), nanos / (double) (BATCHES * BATCH), Double::sum);
            }
        }
    }

    private long timeRead(Call call, List<Long> keys) {
        long start = System.nanoTime();
        List<byte @Nullable []> values = call == Call.GET_ALL ? table.getAll(keys) : getEach(keys);
        long nanos = System.nanoTime() - start;
        check(keys, values);
        return nanos;
    }

    private long timeWrite(Call call, List<Long> keys) {
        version++;
        var rows = new LinkedHashMap<Long, byte[]>();
        keys.forEach(key -> rows.put(key, Values.fill(new byte[VALUE_BYTES], key, version)));
        long start = System.nanoTime();
        switch (call) {
            case PUT_ALL -> table.putAll(rows);
            case WRITE -> fillAndWrite(rows);
            default -> putEach(rows);
        }
        long nanos = System.nanoTime() - start;
        check(keys, table.getAll(keys));
        return nanos;
    }

    private List<byte @Nullable []> getEach(List<Long> keys) {
        var values = new ArrayList<byte @Nullable []>(keys.size());
        for (Long key : keys) {
            values.add(table.get(key));
        }
        return values;
    }

    private void putEach(Map<Long, byte[]> rows) {
        for (Map.Entry<Long, byte[]> row : rows.entrySet()) {
            table.put(row.getKey(), row.getValue());
        }
    }

    private void fillAndWrite(Map<Long, byte[]> rows) {
        batch.clear();
        for (Map.Entry<Long, byte[]> row : rows.entrySet()) {
            batch.put(row.getKey(), row.getValue());
        }
        table.write(batch);
    }

    private void check(List<Long> keys, List<byte @Nullable []> values) {
        for (int i = 0; i < keys.size(); i++) {
            Values.check(values.get(i), VALUE_BYTES, keys.get(i), version);
        }
    }
}
