package dev.shardleaf.bench.strategy;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.stream.LongStream;

/** The same rows in an {@link Engine} and in a store, and the timing of samples written to them. */
final class Contest implements AutoCloseable {
    enum Strategy {
        A,
        B,
        C,
        STORE
    }

    private final Engine engine;
    private final Store store = Store.builder().open();
    private final Table<Long, byte[]> table;
    private final Batch<Long, byte[]> batch;
    private final RowBuffer rows = new RowBuffer();
    private final byte[] key = new byte[Long.BYTES];
    private final byte[] value;
    private int version = Values.LOADED;

    Contest(int entries, int partitions, int valueBytes) {
        engine = new Engine(partitions);
        table = store.table(
                "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(partitions));
        batch = table.newBatch();
        value = new byte[valueBytes];
        long[] keys = LongStream.range(0, entries).map(Keys::at).toArray();
        write(Strategy.C, keys, 1000, false);
        write(Strategy.STORE, keys, 1000, false);
    }

    /** Writes the keys, checks some, takes new ones out again, and returns the nanoseconds for each row. */
    double measure(Strategy strategy, long[] keys, int batchSize, boolean addsKeys) {
        version++;
        double nanos = (double) write(strategy, keys, batchSize, false) / keys.length;
        for (int i = 0; i < keys.length; i += 97) {
            rows.clear();
            byte[] read = strategy == Strategy.STORE ? table.get(keys[i]) : engine.get(rows.remove(encode(keys[i])), 0);
            Values.check(read, value.length, keys[i], version);
        }
        if (addsKeys) {
            write(strategy == Strategy.STORE ? strategy : Strategy.C, keys, 1000, true);
        }
        return nanos;
    }

    @Override
    public void close() {
        engine.close();
        store.close();
    }

    /** Returns the time of the writes alone: each batch is encoded first. */
    private long write(Strategy strategy, long[] keys, int batchSize, boolean remove) {
        long nanos = 0;
        for (int from = 0; from < keys.length; from += batchSize) {
            fill(strategy, keys, from, Math.min(keys.length, from + batchSize), remove);
            long start = System.nanoTime();
            switch (strategy) {
                case A -> engine.writeSingly(rows);
                case B -> engine.writeByInvoking(rows);
                case C -> engine.writeByFinding(rows);
                case STORE -> table.write(batch);
            }
            nanos += System.nanoTime() - start;
        }
        return nanos;
    }

    private void fill(Strategy strategy, long[] keys, int from, int to, boolean remove) {
        rows.clear();
        batch.clear();
        for (int i = from; i < to; i++) {
            if (strategy == Strategy.STORE && remove) {
                batch.remove(keys[i]);
            } else if (strategy == Strategy.STORE) {
                batch.put(keys[i], Values.fill(value, keys[i], version));
            } else if (remove) {
                rows.remove(encode(keys[i]));
            } else {
                rows.put(encode(keys[i]), Values.fill(value, keys[i], version));
            }
        }
    }

    /** Encodes as {@code Codecs.LONG} does. */
    private byte[] encode(long number) {
        Bytes.putLongBigEndian(key, 0, number ^ Long.MIN_VALUE);
        return key;
    }
}
