package dev.shardleaf.bench.features;

import dev.shardleaf.Batch;
import dev.shardleaf.Cursor;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.bench.features.Case.Work;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One thread's work on a table of random 8-byte keys with 100-byte values. A key always has the same value. */
final class Rows {
    static final int VALUE_BYTES = 100;
    /** The rows of most pieces of work. */
    static final int ROUND = 1_000;

    final Store store;
    final Table<Long, byte[]> table;

    private final Batch<Long, byte[]> batch;
    private final byte[] value = new byte[VALUE_BYTES];
    private int added;
    private long draws;

    Rows(Store store, Table<Long, byte[]> table, int added, long firstDraw) {
        this.store = store;
        this.table = table;
        this.added = added;
        draws = firstDraw;
        batch = table.newBatch();
    }

    /**
     * Returns work that makes its own keys and values each time, on the thread that runs it. So two threads write to no
     * cache line of the benchmark's in common.
     */
    Work apart(Function<Rows, Work> work) {
        return () -> work.apply(new Rows(
                        store, table, added, ThreadLocalRandom.current().nextLong()))
                .run();
    }

    Rows load(int entries) {
        while (added < entries) {
            write(Math.min(ROUND, entries - added), this::newKey);
        }
        return this;
    }

    /** Returns a random one of the keys that {@link #newKey} has given. */
    long oldKey() {
        return Keys.at(Keys.pick(draws++, added));
    }

    /** Returns a random one of the last so many of them. */
    long recentKey(int count) {
        return Keys.at(added - 1L - Keys.pick(draws++, count));
    }

    long newKey() {
        return Keys.at(added++);
    }

    List<Long> oldKeys(int count) {
        var keys = new ArrayList<Long>(count);
        for (int i = 0; i < count; i++) {
            keys.add(oldKey());
        }
        return keys;
    }

    /** Returns the key's value, in an array that the next call reuses. */
    byte[] valueOf(long key) {
        return Values.fill(value, key, Values.LOADED);
    }

    static void check(long key, byte @Nullable [] value) {
        Values.check(value, VALUE_BYTES, key, Values.LOADED);
    }

    static void expect(long wanted, long found, String what) {
        if (found != wanted) {
            throw new IllegalStateException("Expected %d %s, and found %d.".formatted(wanted, what, found));
        }
    }

    Work gets(Function<Long, byte @Nullable []> get) {
        return () -> {
            for (int i = 0; i < ROUND; i++) {
                long key = oldKey();
                check(key, get.apply(key));
            }
            return ROUND;
        };
    }

    Work gets() {
        return gets(table::get);
    }

    Work getAlls(int keysEach, Function<List<Long>, List<byte @Nullable []>> getAll) {
        return repeat(keysEach, () -> {
            List<Long> keys = oldKeys(keysEach);
            List<byte @Nullable []> values = getAll.apply(keys);
            for (int i = 0; i < keysEach; i++) {
                check(keys.get(i), values.get(i));
            }
        });
    }

    Work puts(LongSupplier keys, BiConsumer<Long, byte[]> put) {
        return () -> {
            put(ROUND, keys, put);
            return ROUND;
        };
    }

    /** Returns work that overwrites random rows by this call. */
    Work updates(BiConsumer<Long, byte[]> put) {
        return puts(this::oldKey, put);
    }

    Work updates() {
        return updates(table::put);
    }

    Work batchUpdates(int rowsEach) {
        return repeat(rowsEach, () -> write(rowsEach, this::oldKey));
    }

    void put(int count, LongSupplier keys, BiConsumer<Long, byte[]> put) {
        for (int i = 0; i < count; i++) {
            long key = keys.getAsLong();
            put.accept(key, valueOf(key));
        }
    }

    void write(int count, LongSupplier keys) {
        batch.clear();
        put(count, keys, batch::put);
        table.write(batch);
    }

    /** Returns work that reads all the rows through a cursor. */
    Work scans(Supplier<Cursor<Long, byte[]>> open) {
        return () -> counted(read(open.get(), Integer.MAX_VALUE));
    }

    /** Returns the number, if it is that of all the rows. */
    int counted(long rows) {
        expect(added, rows, "rows");
        return added;
    }

    /** Reads and checks at most this many rows, closes the cursor, and returns their number. */
    static int read(Cursor<Long, byte[]> cursor, int most) {
        try (cursor) {
            int rows = 0;
            for (; rows < most && cursor.next(); rows++) {
                check(cursor.key(), cursor.value());
            }
            return rows;
        }
    }

    /** Returns work that repeats a call of this many rows until they make a round. */
    static Work repeat(int rowsEach, Runnable call) {
        return () -> {
            int rows = 0;
            for (; rows < ROUND; rows += rowsEach) {
                call.run();
            }
            return rows;
        };
    }

    /** Returns work that does a round's work until it has done this many rows. */
    static Work upTo(int rows, Work round) {
        return () -> {
            int done = 0;
            while (done < rows) {
                done += round.run();
            }
            return done;
        };
    }
}
