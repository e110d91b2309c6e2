package dev.shardleaf.bench.calls;

import dev.shardleaf.bench.bytes.ByteStore;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Drives a store in rounds of three steps, of which only {@link #run} is timed. {@link #prepare} makes the round's keys
 * and values just before, so they are in the cache, and {@link #check} examines what was read just after.
 *
 * <p>A value starts with its entry's number. Its other bytes follow from that number and the count of its updates.
 */
final class Rounds {
    static final int VALUE_BYTES = 100;
    static final int KEYS = 1_000;
    static final int SCANS = 200;
    private static final int SCAN_ROWS = 20;
    /** A full scan adds up the numbers of all its rows, and keeps one row in this many to be checked in every byte. */
    private static final int KEPT_ONE_IN = 256;

    private final ByteStore store;
    private final IntFunction<byte[]> keyOf;
    private final boolean ascending;
    private final byte[] updates;
    private final int[] chosen = new int[KEYS];
    private final byte[][] values = new byte[KEYS][VALUE_BYTES];
    private final byte[] expected = new byte[VALUE_BYTES];
    private byte[][] keys = {};
    private List<byte @Nullable []> found = List.of();
    private List<Scan> scans = List.of();
    private byte[] greatestKey = {};
    private int loaded;
    private long draws;

    Rounds(ByteStore store, IntFunction<byte[]> keyOf, int entries, boolean ascending) {
        this.store = store;
        this.keyOf = keyOf;
        this.ascending = ascending;
        updates = new byte[entries];
    }

    void prepare(Call call) {
        keys = new byte[call == Call.FULL_SCAN ? 0 : call == Call.SHORT_SCAN ? SCANS : KEYS][];
        for (int i = 0; i < keys.length; i++) {
            int entry = call.loads() ? loaded++ : Keys.pick(draws++, loaded);
            chosen[i] = entry;
            keys[i] = keyOf.apply(entry);
            if (call.loads() && Arrays.compareUnsigned(keys[i], greatestKey) > 0) {
                greatestKey = keys[i];
            }
            if (call.writes()) {
                updates[entry]++;
                fill(values[i], entry);
            }
        }
        found = new ArrayList<>(KEYS);
        scans = call == Call.FULL_SCAN
                ? List.of(new Scan(KEPT_ONE_IN))
                : call == Call.SHORT_SCAN
                        ? Arrays.stream(keys).map(key -> new Scan(1)).toList()
                        : List.of();
    }

    void run(Call call) throws Exception {
        switch (call) {
            case INSERT, UPDATE -> putEach();
            case INSERT_BATCH, UPDATE_BATCH -> putAll(ascending && call.loads());
            case GET -> getEach();
            case GET_ALL -> found = store.getAll(keys);
            case SHORT_SCAN -> scanFromEach();
            case FULL_SCAN -> store.scan(null, Integer.MAX_VALUE, scans.get(0));
        }
    }

    void check(Call call) throws Exception {
        switch (call) {
            case INSERT, UPDATE, INSERT_BATCH, UPDATE_BATCH -> checkValue(chosen[0], store.get(keys[0]));
            case GET, GET_ALL -> {
                for (int i = 0; i < KEYS; i++) {
                    checkValue(chosen[i], found.get(i));
                }
            }
            case SHORT_SCAN -> {
                for (int i = 0; i < SCANS; i++) {
                    checkShortScan(keys[i], scans.get(i));
                }
            }
            case FULL_SCAN -> {
                Scan scan = scans.get(0);
                checkRows(scan);
                if (scan.rows != loaded || scan.entrySum != loaded * (loaded - 1L) / 2) {
                    throw new IllegalStateException(
                            "A scan's %d rows are not the %d that were loaded.".formatted(scan.rows, loaded));
                }
            }
        }
    }

    // Each loop has a method of its own, so that the JIT compiles it apart from the other calls.

    private void putEach() throws Exception {
        for (int i = 0; i < KEYS; i++) {
            store.put(keys[i], values[i]);
        }
    }

    private void putAll(boolean pastTheEnd) throws Exception {
        if (pastTheEnd) {
            store.appendAll(keys, values);
        } else {
            store.putAll(keys, values);
        }
    }

    private void getEach() throws Exception {
        for (byte[] key : keys) {
            found.add(store.get(key));
        }
    }

    private void scanFromEach() throws Exception {
        for (int i = 0; i < SCANS; i++) {
            store.scan(keys[i], SCAN_ROWS, scans.get(i));
        }
    }

    private void checkShortScan(byte[] from, Scan scan) {
        checkRows(scan);
        if (scan.rows == 0
                || !Arrays.equals(scan.keys.get(0), from)
                || (scan.rows != SCAN_ROWS && !Arrays.equals(scan.keys.get(scan.rows - 1), greatestKey))) {
            throw new IllegalStateException("The scan from %s started elsewhere, or ended wrongly after %d rows."
                    .formatted(HexFormat.of().formatHex(from), scan.rows));
        }
    }

    private void checkRows(Scan scan) {
        for (int i = 0; i < scan.keys.size(); i++) {
            byte[] key = scan.keys.get(i);
            int entry = entryOf(scan.values.get(i));
            checkValue(entry, scan.values.get(i));
            if (!Arrays.equals(key, keyOf.apply(entry))
                    || (i > 0 && Arrays.compareUnsigned(scan.keys.get(i - 1), key) >= 0)) {
                throw new IllegalStateException("A scan gave entry " + entry + " out of order, or with another's key.");
            }
        }
    }

    private void checkValue(int entry, byte @Nullable [] value) {
        if (!Arrays.equals(value, fill(expected, entry))) {
            throw new IllegalStateException("Entry " + entry + " has no value, or not the last that was written.");
        }
    }

    private byte[] fill(byte[] value, int entry) {
        return ByteBuffer.wrap(Values.fill(value, entry, updates[entry]))
                .putInt(entry)
                .array();
    }

    private static int entryOf(byte[] value) {
        return ByteBuffer.wrap(value).getInt(0);
    }

    /** What one scan has found. */
    private static final class Scan implements BiConsumer<byte[], byte[]> {
        final List<byte[]> keys = new ArrayList<>(SCAN_ROWS);
        final List<byte[]> values = new ArrayList<>(SCAN_ROWS);
        private final int keptMask;
        int rows;
        long entrySum;

        /** Keeps one row in so many, which is a power of two. */
        Scan(int keptOneIn) {
            keptMask = keptOneIn - 1;
        }

        @Override
        public void accept(byte[] key, byte[] value) {
            entrySum += entryOf(value);
            if ((rows++ & keptMask) == 0) {
                keys.add(key);
                values.add(value);
            }
        }
    }
}
