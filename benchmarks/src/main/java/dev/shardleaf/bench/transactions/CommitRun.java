package dev.shardleaf.bench.transactions;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Transactions of 100 random keys, on one thread and on two. Those that read add 1 to each key's version, which is checked. */
final class CommitRun {
    static final int KEYS = 100;
    static final int VALUE_BYTES = 100;

    private static final long WARM_UP_NANOS = 4_000_000_000L;

    /** The versions of this many entries are checked at the end. */
    private static final int CHECKED_ENTRIES = 5_000;

    private final TransactionalStore store;
    private final int entries;
    private final int transactions;
    private int begun;

    private CommitRun(TransactionalStore store, int entries, int transactions) {
        this.store = store;
        this.entries = entries;
        this.transactions = transactions;
    }

    /** Takes the contender, the entries, the transactions for each figure, and a directory. */
    public static void main(String[] args) {
        Forked.run(() -> {
            TransactionalStore store = Contender.valueOf(args[0]).in(Path.of(args[3]));
            Forked.report(new CommitRun(store, Integer.parseInt(args[1]), Integer.parseInt(args[2])).run());
        });
    }

    private Map<String, Double> run() throws Exception {
        byte[] value = new byte[VALUE_BYTES];
        for (int entry = 0; entry < entries; entry++) {
            store.load(Keys.at(entry), valueOf(value, Keys.at(entry), 0));
        }
        store.settle();
        for (long end = System.nanoTime() + WARM_UP_NANOS; System.nanoTime() - end < 0; ) {
            microsEach(1, true);
            microsEach(2, true);
        }
        var figures = new HashMap<>(Map.of("update 1", microsEach(1, true), "update 2", microsEach(2, true)));
        checkVersions();
        store.expectOnlyWrites();
        figures.put("write 1", microsEach(1, false));
        figures.put("write 2", microsEach(2, false));
        return figures;
    }

    /** Returns the elapsed time for each transaction, with the attempts that lost. */
    private double microsEach(int threads, boolean reads) throws Exception {
        var next = new AtomicInteger(begun);
        begun += transactions;
        Callable<Boolean> work = () -> {
            TransactionalStore.Session session = store.session();
            long[] keys = new long[KEYS];
            for (int number; (number = next.getAndIncrement()) < begun; ) {
                for (int i = 0; i < KEYS; i++) {
                    keys[i] = Keys.at(entryOf(number, i));
                }
                while (!attempt(session, keys, reads)) {}
            }
            return true;
        };
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        long start = System.nanoTime();
        for (Future<Boolean> thread : pool.invokeAll(Collections.nCopies(threads, work))) {
            thread.get();
        }
        long nanos = System.nanoTime() - start;
        pool.shutdown();
        return nanos / 1e3 / transactions;
    }

    private static boolean attempt(TransactionalStore.Session session, long[] keys, boolean reads) throws Exception {
        byte[] value = new byte[VALUE_BYTES];
        session.begin();
        List<byte @Nullable []> old = reads ? session.getAll(keys) : List.of();
        for (int i = 0; i < KEYS; i++) {
            session.put(keys[i], valueOf(value, keys[i], reads ? versionOf(old.get(i), keys[i]) + 1 : 0));
        }
        return session.commit();
    }

    /** Each key of a transaction comes from its own hundredth of the entries, so they are distinct. */
    private int entryOf(int transaction, int key) {
        return Keys.pick((long) transaction * KEYS + key, entries / KEYS) * KEYS + key;
    }

    private void checkVersions() throws Exception {
        int[] expected = new int[Math.min(entries, CHECKED_ENTRIES)];
        for (int transaction = 0; transaction < begun; transaction++) {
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
            if (versionOf(values.get(entry), keys[entry]) != expected[entry]) {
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
