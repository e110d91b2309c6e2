package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded operations on a table with deadlines, against a map; a listener's mirror must end up equal to both. */
class ExpiryModelTest {
    private static final int STEPS = Boolean.getBoolean("shardleaf.long") ? 200_000 : 2_500;
    private static final int KEYS = 300;
    private static final Duration DEFAULT = Duration.ofMillis(400);

    private final TestClock clock = new TestClock();
    private final Store store = clock.openWithoutThread(8 << 20, 512);
    private final TreeMap<Long, Timed<String>> model = new TreeMap<>();
    private final Map<Long, Timed<String>> mirror = new ConcurrentHashMap<>();
    private final List<String> mismatches = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @CsvSource({"TREE, 1, 1", "TREE, 5, 2", "HASH, 3, 3"})
    void tableAgreesWithModel(IndexKind index, int partitions, long seed) {
        var options =
                TableOptions.defaults().index(index).partitions(partitions).timeToLive(DEFAULT);
        var random = new SplittableRandom(seed);
        try (store) {
            Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING, options);
            Subscription subscription = table.listen(this::reflect);
            for (int step = 0; step < STEPS; step++) {
                step(table, random);
                if (step % 50 == 0) {
                    compare(table);
                    store.verify();
                }
            }
            store.removeExpired();
            subscription.flush();
            assertThat(mismatches).isEmpty();
            assertThat(mirror).isEqualTo(model);

            table.removeAll(model.keySet().stream()
                    .filter(key -> model.get(key).deadline().equals(Table.NEVER))
                    .toList());
            clock.advance(Duration.ofHours(1));
            store.removeExpired();
            assertThat(store.stats().usedBytes()).isZero();
            store.verify();
        }
    }

    private void step(Table<Long, String> table, SplittableRandom random) {
        long key = random.nextLong(KEYS);
        String value = value(random);
        Timed<String> old = model.get(key);
        String oldValue = old == null ? null : old.value();
        Timed<String> fresh = new Timed<>(value, clock.instant().plus(DEFAULT));
        Timed<String> kept = old == null ? fresh : new Timed<>(value, old.deadline());
        switch (random.nextInt(14)) {
            case 0 -> {
                table.put(key, value);
                model.put(key, fresh);
            }
            case 1, 2 -> {
                Instant deadline = deadline(random);
                table.put(key, value, deadline);
                model.put(key, new Timed<>(value, deadline));
            }
            case 3 -> assertThat(table.remove(key)).isEqualTo(model.remove(key) != null);
            case 4 -> {
                assertThat(table.putIfAbsent(key, value)).isEqualTo(oldValue);
                model.putIfAbsent(key, fresh);
            }
            case 5 -> {
                table.invoke(key, (same, seen) -> {
                    assertThat(seen).isEqualTo(oldValue);
                    return value;
                });
                model.put(key, kept);
            }
            case 6 -> {
                assertThat(table.replace(key, oldValue == null ? "" : oldValue, value))
                        .isEqualTo(old != null);
                model.replace(key, kept);
            }
            case 7 -> {
                assertThat(table.asMap().put(key, value)).isEqualTo(oldValue);
                model.put(key, fresh);
            }
            case 8 -> writeBatch(table, random);
            case 9 -> loadAbsent(table, random);
            case 10 -> {
                assertThat(table.getWithDeadline(key)).isEqualTo(old);
                assertThat(table.containsKey(key)).isEqualTo(old != null);
            }
            case 11 -> {
                if (table.options().index() == IndexKind.TREE) {
                    assertThat(table.removeRange(Range.between(key, key + 9)))
                            .isEqualTo(model.subMap(key, key + 9).size());
                    model.subMap(key, key + 9).clear();
                }
            }
            case 12 -> clock.advance(Duration.ofMillis(random.nextInt(60)));
            default -> {
                switch (random.nextInt(20)) {
                    case 0 -> store.removeExpired();
                    case 1 -> store.compact();
                    default -> assertThat(table.size()).isEqualTo(model.size());
                }
            }
        }
        Instant now = clock.instant();
        model.values().removeIf(row -> !row.deadline().isAfter(now));
    }

    private void writeBatch(Table<Long, String> table, SplittableRandom random) {
        Batch<Long, String> batch = table.newBatch();
        for (int i = random.nextInt(30); i > 0; i--) {
            long key = random.nextLong(KEYS);
            Timed<String> row = new Timed<>(value(random), deadline(random));
            batch.put(key, row.value(), row.deadline());
            model.put(key, row);
        }
        table.write(batch);
    }

    private void loadAbsent(Table<Long, String> table, SplittableRandom random) {
        try (BulkLoad<Long, String> load = table.bulkLoad(BulkLoad.OnDuplicate.FIRST)) {
            try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                for (int i = random.nextInt(8); i > 0; i--) {
                    long key = random.nextLong(KEYS);
                    Timed<String> row = new Timed<>(value(random), deadline(random));
                    writer.put(key, row.value(), row.deadline());
                    model.putIfAbsent(key, row);
                }
            }
            load.commit(1);
        }
    }

    private void compare(Table<Long, String> table) {
        Map<Long, Timed<String>> scanned = new TreeMap<>();
        for (Cursor<Long, String> row = table.scan(); row.next(); ) {
            scanned.put(row.key(), new Timed<>(row.value(), row.deadline()));
        }
        assertThat(scanned).isEqualTo(model);
        List<Long> keys = LongStream.range(0, KEYS).boxed().toList();
        assertThat(table.getAll(keys))
                .isEqualTo(keys.stream()
                        .map(key -> model.containsKey(key) ? model.get(key).value() : null)
                        .toList());
    }

    /** Each change must name the row that the mirror has. */
    private void reflect(Change<Long, String> change) {
        Timed<String> before = change.value() == null
                ? mirror.remove(change.key())
                : mirror.put(change.key(), new Timed<>(change.value(), change.deadline()));
        boolean tooEarly =
                change.cause() == Change.Cause.EXPIRED && change.deadline().isAfter(clock.instant());
        if (tooEarly || !Objects.equals(before == null ? null : before.value(), change.previous())) {
            mismatches.add(change + " after " + before);
        }
    }

    private Instant deadline(SplittableRandom random) {
        return random.nextInt(8) == 0 ? Table.NEVER : clock.instant().plusMillis(random.nextInt(-20, 600));
    }

    /** Some rows take a few bytes more than whole pages, so that their headers are cut in two. */
    private static String value(SplittableRandom random) {
        int length = random.nextInt(6) == 0 ? 476 * random.nextInt(1, 3) - random.nextInt(25) : random.nextInt(60);
        return String.valueOf((char) random.nextInt('a', 'z')).repeat(length);
    }
}
