package dev.shardleaf.bench.transactions;

import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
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

/** Transactions of 100 random keys, on any number of threads. Those that read add 1 to each key's version, and the others set it to 1. That is checked. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 3, time = 1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up methods.
public class CommitBenchmark {
    static final int KEYS = 100;
    static final int VALUE_BYTES = 100;

    /** The versions of this many entries are checked at the end. */
    private static final int CHECKED_ENTRIES = 5_000;

    @Param("TREE")
    public Contender contender;

    @Param("2000000")
    public int entries;

    @Param({"true", "false"})
    public boolean reads;

    @Param("")
    public String directory;

    private final AtomicInteger begun = new AtomicInteger();
    private TransactionalStore store;
    private final ThreadLocal<TransactionalStore.Session> sessions = ThreadLocal.withInitial(() -> store.session());

    @Setup(Level.Trial)
    public void load() throws Exception {
        store = contender.in(Path.of(directory));
        byte[] value = new byte[VALUE_BYTES];
        for (int entry = 0; entry < entries; entry++) {
            store.load(Keys.at(entry), valueOf(value, Keys.at(entry), 0));
        }
        store.settle();
        if (!reads) {
            store.expectOnlyWrites();
        }
    }

    /** One transaction, with the attempts that lost. */
    @Benchmark
    public void commit() throws Exception {
        int number = begun.getAndIncrement();
        long[] keys = new long[KEYS];
        Arrays.setAll(keys, i -> Keys.at(entryOf(number, i)));
        while (!attempt(sessions.get(), keys)) {}
    }

    private boolean attempt(TransactionalStore.Session session, long[] keys) throws Exception {
        byte[] value = new byte[VALUE_BYTES];
        session.begin();
        List<byte @Nullable []> old = reads ? session.getAll(keys) : List.of();
        for (int i = 0; i < KEYS; i++) {
            session.put(keys[i], valueOf(value, keys[i], reads ? versionOf(old.get(i), keys[i]) + 1 : 1));
        }
        return session.commit();
    }

    /** Each key of a transaction comes from its own hundredth of the entries, so they are distinct. */
    private int entryOf(int transaction, int key) {
        return Keys.pick((long) transaction * KEYS + key, entries / KEYS) * KEYS + key;
    }

    @TearDown(Level.Trial)
    public void checkVersions() throws Exception {
        int[] expected = new int[Math.min(entries, CHECKED_ENTRIES)];
        for (int transaction = 0; transaction < begun.get(); transaction++) {
            for (int key = 0; key < KEYS; key++) {
                if (entryOf(transaction, key) < expected.length) {
                    expected[entryOf(transaction, key)]++;
                }
            }
        }
        long[] keys = LongStream.range(0, expected.length).map(Keys::at).toArray();
        TransactionalStore.Session session = store.session();
        session.begin();
        List<byte @Nullable []> values = session.getAll(keys);
        session.commit();
        for (int entry = 0; entry < keys.length; entry++) {
            if (versionOf(values.get(entry), keys[entry]) != (reads ? expected[entry] : Math.min(1, expected[entry]))) {
                throw new IllegalStateException("Key " + keys[entry] + " has lost an update.");
            }
        }
    }

    /** A value starts with its version, and its other bytes follow from that and the key. */
    private static byte[] valueOf(byte[] value, long key, int version) {
        return ByteBuffer.wrap(Values.fill(value, key, version)).putInt(version).array();
    }

    private static int versionOf(byte @Nullable [] value, long key) {
        int version = value == null ? 0 : ByteBuffer.wrap(value).getInt();
        if (!Arrays.equals(value, valueOf(new byte[VALUE_BYTES], key, version))) {
            throw new IllegalStateException("Key " + key + " has a wrong value.");
        }
        return version;
    }
}
