package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs seeded random operations on a table and on a sorted map, in roomy stores and in ones that keep filling up. */
class TableModelTest {
    private static final int STEPS = Boolean.getBoolean("shardleaf.long") ? 200_000 : 2500;
    private static final int KEYS = 600;

    private final NavigableMap<Long, String> model = new TreeMap<>();
    private SplittableRandom random;
    private Table<Long, String> table;
    private int refusals;

    @ParameterizedTest(name = "seed {0}: {1} partitions, {2}-byte pages, {3} pages, {4}")
    @CsvSource({
        "1,1,512,99999,TREE",
        "2,7,512,99999,TREE",
        "3,64,4096,9999,TREE",
        "4,1,512,60,TREE",
        "5,5,1024,40,TREE",
        "6,1,512,99999,HASH",
        "7,64,4096,9999,HASH",
        "8,1,512,60,HASH",
        "9,5,1024,40,HASH"
    })
    void agreesWithASortedMap(long seed, int partitions, int pageSize, int pages, IndexKind index) {
        random = new SplittableRandom(seed);
        try (Store store = Store.builder()
                .pageSize(pageSize)
                .maxMemory((long) pages * pageSize)
                .open()) {
            table = store.table(
                    "t",
                    Codecs.LONG,
                    Codecs.STRING,
                    TableOptions.defaults().partitions(partitions).index(index));
            for (int step = 0; step < STEPS; step++) {
                switch (random.nextInt(15)) {
                    case 0 -> getAll();
                    case 1 -> scan();
                    case 2 -> removeMany();
                    case 3, 4, 5 -> write();
                    case 6, 7 -> invokeAll();
                    case 8 -> store.compact();
                    default -> single();
                }
                store.verify();
                assertThat(table.size()).as("step %d", step).isEqualTo(model.size());
            }
            assertScan(table.scan(), inScanOrder());
            assertThat(refusals > 0).isEqualTo(pages < 100);
            table.removeAll(model.keySet());
            assertThat(store.stats().usedBytes()).isZero();
        }
    }

    private void single() {
        Long key = key();
        String value = value();
        String expected = random.nextBoolean() ? model.getOrDefault(key, "") : value();
        assertThat(table.get(key)).isEqualTo(model.get(key));
        assertThat(table.containsKey(key)).isEqualTo(model.containsKey(key));
        try {
            switch (random.nextInt(7)) {
                case 0 -> assertThat(table.remove(key)).isEqualTo(model.remove(key) != null);
                case 1 -> assertThat(table.remove(key, expected)).isEqualTo(model.remove(key, expected));
                case 2 ->
                    assertThat(table.replace(key, expected, value)).isEqualTo(model.replace(key, expected, value));
                case 3 -> assertThat(table.putIfAbsent(key, value)).isEqualTo(model.putIfAbsent(key, value));
                case 4 ->
                    assertThat(table.invoke(key, TableModelTest::next))
                            .isEqualTo(model.compute(key, TableModelTest::next));
                default -> {
                    table.put(key, value);
                    model.put(key, value);
                }
            }
        } catch (StoreFullException e) {
            refusals++;
        }
    }

    private void getAll() {
        List<Long> keys = keys();
        assertThat(table.getAll(keys)).isEqualTo(keys.stream().map(model::get).toList());
    }

    private void write() {
        List<Long> keys = keys();
        List<String> values = keys.stream()
                .map(key -> random.nextInt(4) == 0 ? null : value())
                .toList();
        Batch<Long, String> batch = table.newBatch();
        for (int i = 0; i < keys.size(); i++) {
            if (values.get(i) == null) {
                batch.remove(keys.get(i));
            } else {
                batch.put(keys.get(i), values.get(i));
            }
        }
        Throwable failure = catchThrowable(() -> table.write(batch));
        assertThat(IntStream.range(0, keys.size()).allMatch(batch::applied)).isEqualTo(failure == null);
        if (failure != null) {
            assertThat(failure).isInstanceOf(StoreFullException.class);
        }
        IntStream.range(0, keys.size())
                .filter(batch::applied)
                .forEach(i -> model.compute(keys.get(i), (key, old) -> values.get(i)));
    }

    private void invokeAll() {
        List<Long> keys = keys();
        long poison = key();
        var planted = new LinkageError("planted");
        List<?> applied = keys;
        try {
            table.invokeAll(keys, (key, value) -> {
                if (key == poison) {
                    throw planted;
                }
                return next(key, value);
            });
        } catch (StoreFullException | LinkageError e) {
            Throwable[] suppressed = e.getSuppressed();
            applied = ((PartialBatchException) suppressed[suppressed.length - 1]).appliedKeys();
        }
        applied.forEach(key -> model.compute((Long) key, TableModelTest::next));
    }

    private void removeMany() {
        long from = key();
        long to = from + random.nextInt(60);
        switch (random.nextInt(40) / 2) {
            case 0 -> {
                table.clear();
                model.clear();
            }
            case 1, 2, 3, 4, 5, 6 -> {
                if (isOrdered()) {
                    assertThat(table.removeRange(Range.between(from, to)))
                            .isEqualTo(model.subMap(from, to).size());
                } else {
                    table.removeAll(model.subMap(from, to).keySet());
                }
                model.subMap(from, to).clear();
            }
            default -> {
                List<Long> keys = keys();
                table.removeAll(keys);
                keys.forEach(model::remove);
            }
        }
    }

    private boolean isOrdered() {
        return table.options().index() == IndexKind.TREE;
    }

    private Map<Long, String> inScanOrder() {
        var rows = new TreeMap<Long, String>(table.asMap().comparator());
        rows.putAll(model);
        return rows;
    }

    private void scan() {
        if (!isOrdered()) {
            assertScan(table.scan(), inScanOrder());
            return;
        }
        long from = key();
        long to = from + random.nextInt(KEYS / 2);
        assertScan(table.scan(from, to), model.subMap(from, to));
        assertScan(
                table.scan(Range.<Long>all().after(from).through(to).descending()),
                model.subMap(from, false, to, true).descendingMap());
    }

    private static void assertScan(Cursor<Long, String> cursor, Map<Long, String> expected) {
        var rows = new ArrayList<Map.Entry<Long, String>>();
        while (cursor.next()) {
            rows.add(Map.entry(cursor.key(), cursor.value()));
        }
        assertThat(rows).isEqualTo(List.copyOf(expected.entrySet()));
    }

    /** Removes, keeps, changes in place, or grows a value. */
    private static String next(Long key, String value) {
        if (value == null) {
            return key % 3 == 0 ? null : "new " + key;
        }
        return switch (Math.floorMod(value.hashCode(), 4)) {
            case 0 -> null;
            case 1 -> value;
            case 2 -> new StringBuilder(value).reverse().toString();
            default -> value + "é€\uD83C\uDF3F";
        };
    }

    private List<Long> keys() {
        long start = key();
        int spread = random.nextBoolean() ? KEYS : 50;
        return random.longs(random.nextInt(random.nextInt(4) == 0 ? 300 : 10), start, start + spread)
                .mapToObj(key -> Math.floorMod(key, (long) KEYS) - KEYS / 2)
                .toList();
    }

    private long key() {
        return random.nextLong(KEYS) - KEYS / 2;
    }

    private String value() {
        int repeats = random.nextInt(30) == 0 ? random.nextInt(2000) : random.nextInt(4);
        return Integer.toString(random.nextInt(100, 999)).repeat(repeats);
    }
}
