package dev.shardleaf.bench.loads;

import dev.shardleaf.Appender;
import dev.shardleaf.AppenderOptions;
import dev.shardleaf.Batch;
import dev.shardleaf.Table;
import dev.shardleaf.bench.harness.Values;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/** One of a load's writers. */
final class Writer implements AutoCloseable {
    static final byte[] VALUE = Values.fill(new byte[100], 0, Values.LOADED);

    private static final int BLOCK_KEYS = 1000;
    private static final int MAX_BATCH = 2000;
    private static final long MIDDLE = 1L << 40;

    private final Workload workload;
    private final Table<Long, byte[]> table;
    private final Appender<byte[]> appender;
    private final Batch<Long, byte[]> batch;
    private final AtomicLong blocks;
    private final SplittableRandom random;
    private final long[] ids = new long[MAX_BATCH];
    private long nextKey;
    private int rowsLeft;

    /** Creates the writer with this number. The writers of a load share the counter of {@code blocks}. */
    Writer(Load load, Table<Long, byte[]> table, int number, int rows, AtomicLong blocks) {
        this.workload = load.workload();
        this.table = table;
        this.appender = table.appender(AppenderOptions.defaults().reserveFactor(load.factor()));
        this.batch = table.newBatch();
        this.blocks = blocks;
        this.random = new SplittableRandom(number);
        this.rowsLeft = rows;
        takeBlock(); // A lone writer starts at 0.
    }

    /** Makes one call to the table, and returns whether there are more to make. */
    boolean step() {
        rowsLeft -= switch (workload) {
            case SINGLE_APPENDS -> append(1);
            case BATCH_APPENDS -> append(1000);
            case MIXED_APPENDS -> append(random.nextInt(10) > 0 ? 1 : (int) Math.pow(MAX_BATCH, random.nextDouble()));
            case TABLE_APPENDS -> {
                table.append(VALUE);
                yield 1;
            }
            case BLOCKS_SINGLY -> putInBlock(1);
            case BLOCKS_IN_TENTHS -> putInBlock(BLOCK_KEYS / 10);
            case BLOCKS_WHOLE -> putInBlock(BLOCK_KEYS);
            case ASCENDING -> put(1, 1);
            case DESCENDING -> put(1, -1);
            case ASCENDING_INSIDE -> putInside(1, 1);
            case DESCENDING_INSIDE -> putInside(1, -1);
            case ASCENDING_BATCHES_INSIDE -> putInside(100, 1);
            case DESCENDING_BATCHES_INSIDE -> putInside(100, -1);
            case RANDOM -> put(1, 0);
            case RANDOM_BATCHES -> put(1000, 0);
        };
        return rowsLeft > 0;
    }

    @Override
    public void close() {
        appender.close();
    }

    private int append(int wanted) {
        int rows = Math.min(wanted, rowsLeft);
        if (rows == 1) {
            appender.append(VALUE);
        } else {
            appender.appendAll(Collections.nCopies(rows, VALUE), ids);
        }
        return rows;
    }

    /** Takes a block as soon as the last is done, so that blocks are written in another order than they are taken. */
    private int putInBlock(int wanted) {
        int rows = put(wanted, 1);
        if (nextKey % BLOCK_KEYS == 0) {
            takeBlock();
        }
        return rows;
    }

    private void takeBlock() {
        nextKey = blocks.getAndIncrement() * BLOCK_KEYS;
    }

    /** The first call puts a block on either side. */
    private int putInside(int wanted, int stride) {
        if (nextKey != 0) {
            return put(wanted, stride);
        }
        int rows = put(BLOCK_KEYS, 1);
        nextKey = 2 * MIDDLE;
        rows += put(BLOCK_KEYS, 1);
        nextKey = MIDDLE;
        return rows;
    }

    /** A stride of 0 stands for random keys. */
    private int put(int wanted, int stride) {
        int rows = Math.min(wanted, rowsLeft);
        if (rows == 1) {
            table.put(key(stride), VALUE);
            return 1;
        }
        batch.clear();
        for (int row = 0; row < rows; row++) {
            batch.put(key(stride), VALUE);
        }
        table.write(batch);
        return rows;
    }

    private long key(int stride) {
        long key = stride == 0 ? random.nextLong() : nextKey;
        nextKey += stride;
        return key;
    }
}
