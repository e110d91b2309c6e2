package dev.shardleaf.cli.node;

import dev.shardleaf.Table;
import dev.shardleaf.cli.data.KeyValue;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * Threads that put and remove a sample of the loaded keys, as an application's clients would during a transfer. A put
 * gives its key the value of another row. Every write reaches the demander through the transfer.
 *
 * <p>A quarter of the sampled keys are also mirrored: each write goes straight to the demander's {@code MOVING} copy
 * too. The transfer leaves such a key alone from then on, and its row for that key is rolled back. So the copy must get
 * all of the key's writes, in order, which holds because each key has one writer.
 */
final class ClientWriters {
    private static final int ONE_KEY_MIRRORED_IN = 4;
    private static final int ONE_WRITE_REMOVES_IN = 4;

    // Writers pause, because a supplier gives up on a demander that they leave far behind. Together, any number of
    // them make at most about 25,000 writes and 20 MB a second.
    private static final int WRITES_PER_BURST = 64;
    private static final long PAUSE_NANOS_PER_WRITE = 40_000;
    private static final long PAUSE_NANOS_PER_BYTE = 50;

    private final Table<byte[], byte[]> table;
    private final int threads;
    private final Pipe mirror;
    private final RowSample sample = new RowSample();
    private final List<CompletableFuture<Long>> writeCounts = new ArrayList<>();
    private final List<Thread> running = new ArrayList<>();
    private volatile boolean stopping;

    ClientWriters(Table<byte[], byte[]> table, int threads, Pipe mirror) {
        this.table = table;
        this.threads = threads;
        this.mirror = mirror;
    }

    /** Tells the writers of a row that was loaded. */
    void offer(KeyValue row) {
        if (threads > 0) {
            sample.offer(row);
        }
    }

    void start() {
        List<KeyValue> rows = sample.rows();
        int started = Math.min(threads, rows.size());
        for (int i = 0; i < started; i++) {
            List<KeyValue> share = rows.subList(rows.size() * i / started, rows.size() * (i + 1) / started);
            var random = new SplittableRandom(i);
            var writeCount = new CompletableFuture<Long>();
            writeCounts.add(writeCount);
            running.add(new Thread(() -> writeCount.complete(writeUntilStopped(share, random)), "writer-" + i));
        }
        running.forEach(Thread::start);
    }

    /** Returns the number of writes, once the last one has been made and mirrored. */
    long stop() {
        stopping = true;
        running.forEach(LockSupport::unpark);
        return writeCounts.stream().mapToLong(CompletableFuture::join).sum();
    }

    private long writeUntilStopped(List<KeyValue> share, SplittableRandom random) {
        long writes = 0;
        do {
            long pauseNanos = 0;
            for (int i = 0; i < WRITES_PER_BURST; i++) {
                pauseNanos += PAUSE_NANOS_PER_WRITE + PAUSE_NANOS_PER_BYTE * writeOne(share, random);
            }
            writes += WRITES_PER_BURST;
            mirror.flush();
            LockSupport.parkNanos(pauseNanos * threads);
        } while (!stopping);
        return writes;
    }

    /** Removes a key, or gives it another row's value, which has the right columns. Returns the value's bytes. */
    private int writeOne(List<KeyValue> share, SplittableRandom random) {
        int index = random.nextInt(share.size());
        byte[] key = share.get(index).key();
        Message write;
        if (random.nextInt(ONE_WRITE_REMOVES_IN) == 0) {
            table.remove(key);
            write = Message.remove(key);
        } else {
            byte[] value = share.get(random.nextInt(share.size())).value();
            table.put(key, value);
            write = Message.put(new KeyValue(key, value));
        }
        if (index % ONE_KEY_MIRRORED_IN == 0) {
            mirror.queue(write);
        }
        return write.row().value().length;
    }
}
