package dev.shardleaf.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.bench.bytes.ByteStore;
import dev.shardleaf.bench.harness.Forked;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.Vector;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/**
 * Any store as a YCSB database. A record is one value: ten fields of 100 bytes, and a stamp. With its integrity check
 * on, YCSB updates a field to what it already holds, so the stamp makes each update a real change.
 */
final class YcsbBinding extends DB {
    static final int FIELDS = 10;
    static final int FIELD_BYTES = 100;
    static final int RECORD_BYTES = FIELDS * FIELD_BYTES + Long.BYTES;

    private static final List<String> NAMES =
            IntStream.range(0, FIELDS).mapToObj(field -> "field" + field).toList();

    /** The time spent inside the store, without YCSB's own. */
    long storeNanos;

    /** The records inserted so far. */
    int records;

    private final ByteStore store;
    private long stamp;

    YcsbBinding(ByteStore store) {
        this.store = store;
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        split(get(key.getBytes(UTF_8)), result);
        return Status.OK;
    }

    /** YCSB does not check what a scan returns, so this does: the first key, the order, and whose each record is. */
    @Override
    @SuppressWarnings({"JdkObsolete", "NonApiType"}) // The types are YCSB's.
    public Status scan(
            String table,
            String from,
            int count,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        byte[] first = from.getBytes(UTF_8);
        var keys = new ArrayList<byte[]>(count);
        var values = new ArrayList<byte[]>(count);
        time(() -> store.scan(first, count, (key, value) -> {
            keys.add(key);
            values.add(value);
        }));
        boolean right = !keys.isEmpty() && keys.size() <= count && Arrays.equals(keys.get(0), first);
        for (int i = 0; i < keys.size(); i++) {
            byte[] key = keys.get(i);
            right &= i == 0 || Arrays.compareUnsigned(keys.get(i - 1), key) < 0;
            right &= Arrays.equals(key, 0, key.length, values.get(i), 0, key.length); // A field starts with its key.
            var row = new HashMap<String, ByteIterator>();
            split(values.get(i), row);
            result.add(row);
        }
        return right ? Status.OK : Status.UNEXPECTED_STATE;
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> fields) {
        byte[] encoded = key.getBytes(UTF_8);
        return put(encoded, get(encoded), fields);
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> fields) {
        records++;
        return put(key.getBytes(UTF_8), new byte[RECORD_BYTES], fields);
    }

    /** No core workload deletes. */
    @Override
    public Status delete(String table, String key) {
        return Status.NOT_IMPLEMENTED;
    }

    /** YCSB calls this at the end of a phase. */
    @Override
    public void cleanup() {
        time(store::settle);
        time(store::commit);
    }

    private byte[] get(byte[] key) {
        byte[][] found = new byte[1][];
        time(() -> found[0] = Objects.requireNonNull(store.get(key), "A record was written, but not found."));
        return found[0];
    }

    private Status put(byte[] key, byte[] record, Map<String, ByteIterator> fields) {
        fields.forEach((name, value) ->
                System.arraycopy(value.toArray(), 0, record, NAMES.indexOf(name) * FIELD_BYTES, FIELD_BYTES));
        ByteBuffer.wrap(record).putLong(FIELDS * FIELD_BYTES, ++stamp);
        time(() -> store.put(key, record));
        return Status.OK;
    }

    private static void split(byte[] record, Map<String, ByteIterator> fields) {
        for (int field = 0; field < FIELDS; field++) {
            fields.put(NAMES.get(field), new ByteArrayByteIterator(record, field * FIELD_BYTES, FIELD_BYTES));
        }
    }

    private void time(Forked.Work call) {
        long start = System.nanoTime();
        try {
            call.run();
        } catch (Exception e) {
            throw new IllegalStateException("The store failed.", e);
        }
        storeNanos += System.nanoTime() - start;
    }
}
