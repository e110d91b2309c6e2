package dev.shardleaf.internal.durable;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.Batch;
import dev.shardleaf.BulkLoad;
import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Partition;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.encoding.Deadlines;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.ExclusiveLock;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.Mode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Random operations on a store, beside a model of what each partition must come back as. */
final class Workload {
    static final int PARTITIONS = 3;

    /**
     * These only ever have one key, the same, so that a recovery sorts their rows side by side. It deals partitions to its threads in
     * turn, so with two threads that takes three tables.
     */
    private static final List<String> TRIPLETS = List.of("first", "second", "third");

    static final List<String> TABLES =
            Stream.concat(Stream.of("tree", "hash"), TRIPLETS.stream()).toList();

    /** A value that ends in {@code @n} has a deadline n seconds after this, which no recovery's clock has reached. */
    private static final Instant FAR_AHEAD = Instant.parse("3000-01-01T00:00:00Z");

    private static final int KEYS = 150;

    /** One partition as a recovery should find it. The rows are never changed. Of its lineage, a recovery keeps the origin and the term. */
    record Kept(PartitionState state, long position, List<Long> history, Map<Long, String> rows) {
        static final Kept EVICTED = new Kept(PartitionState.EVICTED, 0, List.of(), Map.of());

        @Override
        public String toString() {
            return state + " at " + position + " of " + history + " with " + rows.keySet();
        }
    }

    private final Store store;
    private final SplittableRandom random;
    private final Map<String, List<Kept>> model = new HashMap<>();
    private final Runnable afterChange;
    private final TestClock clock = new TestClock();
    private final IndexKind tripletIndex;
    private boolean mayCheckpoint = true;
    private int serial;

    /** Calls {@code afterChange} after each operation that is atomic for every partition. */
    Workload(Store store, SplittableRandom random, Runnable afterChange) {
        this.store = clock.adopt(store);
        this.tripletIndex = random.nextBoolean() ? IndexKind.TREE : IndexKind.HASH;
        this.random = random;
        this.afterChange = afterChange;
    }

    /** Returns each table's partitions. */
    Map<String, List<Kept>> model() {
        Map<String, List<Kept>> copy = new HashMap<>();
        model.forEach((name, partitions) -> copy.put(name, List.copyOf(partitions)));
        return copy;
    }

    static Map<String, List<Kept>> observe(Store store) {
        Map<String, List<Kept>> found = new HashMap<>();
        for (String name : store.tableNames()) {
            Table<Long, String> table = store.table(name, Codecs.LONG, Codecs.STRING);
            found.put(
                    name,
                    IntStream.range(0, PARTITIONS)
                            .mapToObj(number -> observe(table.partition(number), historyOf(store, name, number)))
                            .toList());
        }
        return found;
    }

    private static Kept observe(Partition<Long, String> partition, List<Long> history) {
        boolean isEmpty = partition.state() == PartitionState.EVICTED && partition.size() == 0;
        return new Kept(partition.state(), partition.position(), history, isEmpty ? Map.of() : rowsOf(partition));
    }

    private static List<Long> historyOf(Store store, String table, int number) {
        Lineage lineage = Objects.requireNonNull(LocalStore.catalogOf(store).find(table))
                .partition(number)
                .lineage();
        return lineage.isEmpty() ? List.of() : List.of(lineage.words()[0], lineage.lastTerm());
    }

    private static Map<Long, String> rowsOf(Partition<Long, String> partition) {
        Map<Long, String> rows = new TreeMap<>();
        try (Cursor<Long, String> cursor = partition.scan()) {
            while (cursor.next()) {
                String value = cursor.value();
                assertEquals(deadlineOf(value), cursor.deadline());
                rows.put(cursor.key(), value);
            }
        }
        return rows;
    }

    private static Instant deadlineOf(String value) {
        String mark = deadlineMark(value);
        return mark.isEmpty() ? Table.NEVER : FAR_AHEAD.plusSeconds(Long.parseLong(mark.substring(1)));
    }

    private static String deadlineMark(@Nullable String value) {
        return value == null || !value.contains("@") ? "" : value.substring(value.indexOf('@'));
    }

    /** Takes a step from within a checkpoint, and so starts none. */
    void stepBesideCheckpoint() {
        mayCheckpoint = false;
        step();
        mayCheckpoint = true;
    }

    void step() {
        if (random.nextInt(10) == 0) {
            TRIPLETS.forEach(this::writeTriplet);
            return;
        }
        String name = TABLES.get(random.nextInt(3) / 2);
        if (!model.containsKey(name)) {
            create(name);
            return;
        }
        Table<Long, String> table = store.table(name, Codecs.LONG, Codecs.STRING);
        int number = random.nextInt(PARTITIONS);
        if (table.partition(number).state() != PartitionState.OWNING && random.nextBoolean()) {
            table.partition(number).own();
            keep(table, number, kept(table, number).rows());
        } else {
            switch (random.nextInt(25)) {
                case 0 -> dropTable(name);
                case 1 -> change(table, Map::clear, table::clear);
                case 2 -> dropPartition(table, number);
                case 3 -> seal(table, number);
                case 4, 5, 6 -> receive(table, number);
                case 7 -> removeRange(table);
                case 8, 9, 10 -> invokeAll(table);
                case 11, 12, 13 -> write(table, 1);
                case 14, 15, 16 -> bulkLoad(table);
                case 17, 18 -> expire(table);
                default -> write(table, 1 + random.nextInt(KEYS));
            }
        }
        afterChange.run();
    }

    private void create(String name) {
        IndexKind index = TRIPLETS.contains(name) ? tripletIndex : IndexKind.valueOf(name.toUpperCase(Locale.ROOT));
        store.table(
                name,
                Codecs.LONG,
                Codecs.STRING,
                TableOptions.defaults().index(index).partitions(PARTITIONS));
        model.put(
                name,
                new ArrayList<>(
                        Collections.nCopies(PARTITIONS, new Kept(PartitionState.OWNING, 0, List.of(), Map.of()))));
        afterChange.run();
    }

    private void dropTable(String name) {
        store.dropTable(name);
        model.remove(name);
    }

    private void dropPartition(Table<Long, String> table, int number) {
        table.partition(number).drop();
        keep(table, number, Map.of());
    }

    private void seal(Table<Long, String> table, int number) {
        if (table.partition(number).state() == PartitionState.OWNING) {
            ExclusiveLock.runDurably(
                    List.of(raw(table).partition(number)),
                    () -> raw(table).partition(number).seal(7));
            keep(table, number, kept(table, number).rows());
        }
    }

    private void write(Table<Long, String> table, int count) {
        Batch<Long, String> batch = table.newBatch();
        Map<Long, @Nullable String> changes = new HashMap<>();
        for (long key : ownedKeys(table, count)) {
            String value = random.nextInt(5) == 0 ? null : value();
            changes.put(key, value);
            if (value == null) {
                batch.remove(key);
            } else {
                batch.put(key, value, deadlineOf(value));
            }
        }
        change(
                table,
                rows -> changes.forEach((key, value) -> rows.compute(key, (k, old) -> value)),
                () -> table.write(batch));
    }

    private void writeTriplet(String name) {
        if (!model.containsKey(name)) {
            create(name);
        }
        put(store.table(name, Codecs.LONG, Codecs.STRING), 0, value());
    }

    private void put(Table<Long, String> table, long key, String value) {
        change(table, rows -> rows.put(key, value), () -> table.put(key, value, deadlineOf(value)));
        afterChange.run();
    }

    /** Lets one row expire, and then turns the clock back, so that nothing but its removal hides it. */
    private void expire(Table<Long, String> table) {
        Duration leap = Duration.between(TestClock.START, FAR_AHEAD);
        for (long key : ownedKeys(table, 1)) {
            put(table, key, "short-lived@0");
            change(table, rows -> rows.remove(key), () -> {
                clock.advance(leap);
                store.removeExpired();
                clock.advance(leap.negated());
                raw(table).journal().acknowledge();
            });
        }
    }

    private void bulkLoad(Table<Long, String> table) {
        Map<Long, String> loaded = new HashMap<>();
        ownedKeys(table, 60).forEach(key -> loaded.put(key, value()));
        change(table, rows -> rows.putAll(loaded), () -> {
            try (BulkLoad<Long, String> load = table.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
                try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                    loaded.forEach((key, value) -> writer.put(key, value, deadlineOf(value)));
                }
                load.commit();
            }
        });
    }

    private void invokeAll(Table<Long, String> table) {
        List<Long> keys = ownedKeys(table, 20);
        String suffix = plainValue();
        BiFunction<Long, @Nullable String, @Nullable String> closure =
                (key, old) -> key % 5 == 0 ? null : key % 5 == 1 ? old : key + suffix + deadlineMark(old);
        change(table, rows -> keys.forEach(key -> rows.compute(key, closure)), () -> table.invokeAll(keys, closure));
    }

    /** A partition's keys fit one leaf, so that this is atomic too. */
    private void removeRange(Table<Long, String> table) {
        long from = random.nextInt(KEYS);
        if (table.options().index() == IndexKind.TREE) {
            change(
                    table,
                    rows -> rows.keySet().removeIf(key -> key >= from && key < from + 30),
                    () -> table.removeRange(Range.between(from, from + 30)));
        }
    }

    /** Receives a copy, with changes of the source's and, unless it is a backup, a write of the host's, and then owns, follows or gives it up. */
    private void receive(Table<Long, String> table, int number) {
        Kept old = kept(table, number);
        boolean isBackup = old.state() == PartitionState.BACKUP;
        boolean isKept = isBackup || !old.rows().isEmpty() || !old.history().isEmpty();
        Intake intake = Intake.open(raw(table).partition(number), Mode.REPLACE, new Intake.Scratch());
        raw(table).journal().sync();
        Objects.requireNonNull(model.get(table.name())).set(number, isKept ? old : Kept.EVICTED);
        afterChange.run();

        Map<Long, String> rows = new TreeMap<>();
        keysOf(table, number).forEach(key -> rows.put(key, value()));
        Map<Long, String> hostRows =
                isBackup ? Map.of() : Map.of(keysOf(table, number).get(0), "host");
        intake.begin(rows.size());
        hostRows.forEach(table::put);
        RowList supplied = encode(table, rows);
        intake.preload(supplied, 0, supplied.size(), null);
        rows.putAll(hostRows);
        supplyChange(intake, table, rows, 500);
        if (mayCheckpoint && random.nextBoolean()) {
            store.checkpoint();
        }
        if (random.nextInt(3) == 0) {
            giveUp(intake, table, old, isKept ? hostRows : Map.of());
        } else {
            complete(intake, table, rows);
        }
    }

    private void giveUp(Intake intake, Table<Long, String> table, Kept old, Map<Long, String> hostRows) {
        intake.close();
        raw(table).journal().sync();
        Map<Long, String> rows = new TreeMap<>(old.rows());
        rows.putAll(hostRows);
        keep(table, intake.partition().number(), rows);
    }

    private void complete(Intake intake, Table<Long, String> table, Map<Long, String> rows) {
        int number = intake.partition().number();
        boolean follows = random.nextBoolean();
        Intake.complete(
                List.of(new Intake.Whole(intake, new Stand(Lineage.fresh(), 1000))),
                follows ? PartitionState.BACKUP : PartitionState.OWNING);
        keep(table, number, new TreeMap<>(rows));
        if (follows) {
            afterChange.run();
            supplyChange(intake, table, rows, 1002);
            raw(table).journal().acknowledge();
            intake.close();
            keep(table, number, rows);
        }
    }

    /** Changes two keys, the greater first, so that they take two passes. */
    private void supplyChange(Intake intake, Table<Long, String> table, Map<Long, String> rows, long position) {
        RowBuffer changes = new RowBuffer();
        for (long key : keysOf(table, intake.partition().number()).subList(1, 3)) {
            rows.put(key, value());
        }
        RowList ascending = encode(table, rows);
        for (int row = ascending.size() - 1; row >= 0; row--) {
            changes.add(ascending, row);
        }
        intake.applyChanges(changes, 0, changes.size(), position);
    }

    private RowList encode(Table<Long, String> table, Map<Long, String> rows) {
        RowEncoder encoder = new RowEncoder(new RowBuffer());
        rows.forEach((key, value) -> encoder.addPut(
                raw(table).pageBytes(), Codecs.LONG, key, Codecs.STRING, value, Deadlines.of(deadlineOf(value))));
        SortedRows sorted = new SortedRows();
        sorted.sort(encoder.rows(), null, raw(table).order());
        return sorted.distinct();
    }

    /** Makes a change in the store, and in the model of each partition that is owned. */
    private void change(Table<Long, String> table, Consumer<Map<Long, String>> inModel, Runnable inStore) {
        inStore.run();
        for (int i = 0; i < PARTITIONS; i++) {
            int number = i;
            if (kept(table, number).state() == PartitionState.OWNING) {
                Map<Long, String> rows = new TreeMap<>(kept(table, number).rows());
                inModel.accept(rows);
                rows.keySet().removeIf(key -> table.partitionOf(key) != number);
                keep(table, number, rows);
            }
        }
    }

    private void keep(Table<Long, String> table, int number, Map<Long, String> rows) {
        Partition<Long, String> partition = table.partition(number);
        Objects.requireNonNull(model.get(table.name()))
                .set(
                        number,
                        new Kept(
                                partition.state(), partition.position(), historyOf(store, table.name(), number), rows));
    }

    private Kept kept(Table<Long, String> table, int number) {
        return Objects.requireNonNull(model.get(table.name())).get(number);
    }

    private List<Long> ownedKeys(Table<Long, String> table, int count) {
        return random.longs(count, 0, KEYS)
                .filter(key -> kept(table, table.partitionOf(key)).state() == PartitionState.OWNING)
                .boxed()
                .toList();
    }

    private static List<Long> keysOf(Table<Long, String> table, int number) {
        return LongStream.range(0, KEYS)
                .filter(key -> table.partitionOf(key) == number)
                .boxed()
                .toList();
    }

    private String value() {
        return plainValue() + (random.nextInt(3) == 0 ? "@" + serial : "");
    }

    private String plainValue() {
        return serial++ + "x".repeat(random.nextInt(30) == 0 ? 6000 : random.nextInt(20));
    }

    private RawTable raw(Table<Long, String> table) {
        return Objects.requireNonNull(LocalStore.catalogOf(store).find(table.name()));
    }
}
