package dev.shardleaf.bench.demander;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.SizeRange;
import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.rebalance.internal.demand.MessageDriver;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Replays one partition's supply messages into a demander, over and over. Only the handling of a message is timed. A
 * message takes microseconds, so reading the clock around each one adds little, and the same to both strategies.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 5, time = 1) // On two cores, the JIT is still at work after three seconds.
@Measurement(iterations = 5, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up methods.
public class DemanderBenchmark {
    static final int MAX_ENTRY_BYTES = 32 * 1_024;

    private static final String TABLE = "bench";
    private static final int ROWS_PER_MESSAGE = 100;
    private static final int MESSAGES = 100;

    @Param("140-340")
    public String entryBytes;

    @Param({"true", "false"})
    public boolean rowByRow;

    private final long[] keys = LongStream.range(0, MESSAGES * ROWS_PER_MESSAGE)
            .map(Keys::at)
            .sorted()
            .toArray();
    private final ByteBuffer[] messages = new ByteBuffer[MESSAGES];
    private SizeRange entrySizes;
    private ByteBuffer received;
    private int nextMessage;
    private Store store;
    private Table<Long, byte[]> table;
    private MessageDriver demander;

    @Setup(Level.Trial)
    public void prepare() {
        entrySizes = SizeRange.parse(entryBytes);
        int largest = 0;
        for (int message = 0; message < MESSAGES; message++) {
            messages[message] = encode(message * ROWS_PER_MESSAGE);
            largest = Math.max(largest, messages[message].remaining());
        }
        received = ByteBuffer.allocateDirect(largest);
        store = Store.builder().open();
        table = store.table(
                TABLE, Codecs.LONG, Codecs.BYTES, TableOptions.defaults().startOwning(false));
        demander = newDemander();
    }

    /** Copies the next message into the receive buffer, as a socket would. A full copy is dropped first. */
    @Setup(Level.Invocation)
    public void receive() {
        if (nextMessage == MESSAGES) {
            demander.close();
            demander = newDemander();
            nextMessage = 0;
        }
        received.clear().put(messages[nextMessage++].duplicate()).flip();
    }

    @Benchmark
    public void handleMessage() {
        demander.handle(received);
    }

    /** Finishes the copy that was being timed, and reads all of it back. */
    @TearDown(Level.Trial)
    public void check() {
        while (nextMessage < MESSAGES) {
            receive();
            handleMessage();
        }
        demander.complete();
        for (long key : keys) {
            Values.check(table.get(key), valueBytes(key), key, Values.LOADED);
        }
        store.verify();
        store.close();
    }

    private MessageDriver newDemander() {
        return new MessageDriver(store, TABLE, rowByRow ? 1 : Integer.MAX_VALUE);
    }

    private ByteBuffer encode(int firstRow) {
        RowBatch rows = RowBatch.create();
        for (int row = firstRow; row < firstRow + ROWS_PER_MESSAGE; row++) {
            long key = keys[row];
            rows.put(storedForm(key), Values.fill(new byte[valueBytes(key)], key, Values.LOADED));
        }
        return MessageDriver.encode(rows);
    }

    /** Returns the bytes that {@link Codecs#LONG} stores, as reading the copy back confirms. */
    private static byte[] storedForm(long key) {
        return ByteBuffer.allocate(Long.BYTES).putLong(key ^ Long.MIN_VALUE).array();
    }

    private int valueBytes(long key) {
        return entrySizes.sizeOf(key) - Long.BYTES;
    }
}
