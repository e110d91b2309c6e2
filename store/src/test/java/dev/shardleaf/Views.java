package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.versions.Snapshots;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Helpers for the tests of snapshots and transactions. */
final class Views {
    private Views() {}

    /** Returns a cursor's rows in its order, and fails on a repeated key. */
    static <K, V> Map<K, V> rowsOf(Cursor<K, V> cursor) {
        Map<K, V> rows = new LinkedHashMap<>();
        try (cursor) {
            while (cursor.next()) {
                assertThat(rows.put(cursor.key(), cursor.value())).isNull();
            }
        }
        return rows;
    }

    /** Returns the keys from 0 up, each with this value. */
    static <V> Map<Long, V> rows(int count, V value) {
        Map<Long, V> rows = new TreeMap<>();
        for (long key = 0; key < count; key++) {
            rows.put(key, value);
        }
        return rows;
    }

    static Table<Long, String> table(Store store, String name, IndexKind index, int partitions) {
        return store.table(
                name,
                Codecs.LONG,
                Codecs.STRING,
                TableOptions.defaults().index(index).partitions(partitions));
    }

    static Snapshots snapshotsOf(Store store) {
        return LocalStore.catalogOf(store).snapshots();
    }

    static String randomText(SplittableRandom random, int length) {
        char[] text = new char[length];
        for (int i = 0; i < length; i++) {
            text[i] = (char) ('a' + random.nextInt(26));
        }
        return new String(text);
    }

    /** Returns a value that is new, or a small change of the old one, of the same length or another. */
    static String nextValue(SplittableRandom random, @Nullable String old) {
        if (old == null || old.length() < 100 || random.nextInt(5) == 0) {
            return randomText(random, random.nextInt(3) == 0 ? random.nextInt(40) : random.nextInt(900));
        }
        StringBuilder value = new StringBuilder(old);
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
            int length = random.nextInt(20);
            int at = random.nextInt(value.length() - length);
            value.replace(at, at + length, randomText(random, random.nextBoolean() ? length : random.nextInt(20)));
        }
        return value.toString();
    }

    /** Checks a lookup, a batch of them and a scan, of random keys below a bound. */
    static void checkReads(
            ReadView view,
            Table<Long, String> table,
            NavigableMap<Long, String> model,
            SplittableRandom random,
            int keys) {
        List<Long> some = random.longs(1 + random.nextInt(100), 0, keys).boxed().toList();
        assertEquals(model.get(some.get(0)), view.get(table, some.get(0)));
        assertEquals(some.stream().map(model::get).toList(), view.getAll(table, some));
        if (table.options().index() == IndexKind.HASH) {
            assertEquals(model, rowsOf(view.scan(table)));
            return;
        }
        long from = random.nextBoolean() ? 0 : random.nextInt(keys);
        long to = from + random.nextInt(2 * keys);
        boolean descending = random.nextBoolean();
        NavigableMap<Long, String> expected = model.subMap(from, true, to, false);
        Range<Long> range = Range.between(from, to);
        assertEquals(
                List.copyOf((descending ? expected.descendingMap() : expected).entrySet()),
                List.copyOf(rowsOf(view.scan(table, descending ? range.descending() : range))
                        .entrySet()));
    }
}
