package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.BulkLoad.Writer;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.threads.Crew;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(IndexKind.class)
@Timeout(120)
class BulkLoadTest {
    /** Small pages make small chunks, so that a few rows already need several runs and more than one merge. */
    private final Store store =
            Store.builder().maxMemory(64 << 20).pageSize(512).open();

    private final IndexKind index;

    BulkLoadTest(IndexKind index) {
        this.index = index;
    }

    @AfterEach
    void leaksNothing() {
        store.verify();
        store.tableNames().forEach(store::dropTable);
        assertThat(store.stats().usedBytes()).isZero();
        store.close();
    }

    @ParameterizedTest(name = "seed {0}: {1} partitions, {2} rows, {3}")
    @CsvSource({"1, 1, 60000, LAST", "2, 7, 9000, FIRST", "3, 300, 5000, LAST", "4, 2, 40, FIRST"})
    void agreesWithAMap(long seed, int partitions, int rows, OnDuplicate rule) {
        var random = new SplittableRandom(seed);
        Table<String, String> table = store.table("t", Codecs.STRING, Codecs.STRING, options(partitions));
        var model = new HashMap<String, String>();
        for (int round = 0; round < 2; round++) {
            List<Map.Entry<String, String>> input = new ArrayList<>();
            for (int i = 0; i < rows; i++) {
                int number = random.nextInt(2 * rows);
                String key = "a shared start ".repeat(number % 3) + number + "\0".repeat(random.nextInt(2));
                input.add(Map.entry(
                        i == 5 ? "" : key, round + ":" + i + "x".repeat(random.nextInt(50) == 0 ? 1500 : 0)));
            }
            long changes = input.stream()
                    .map(Map.Entry::getKey)
                    .distinct()
                    .filter(key -> rule == OnDuplicate.LAST || !model.containsKey(key))
                    .count();
            input.forEach(row -> model.merge(row.getKey(), row.getValue(), (a, b) -> rule == OnDuplicate.LAST ? b : a));
            long positionBefore = position(table);

            assertThat(load(table, rule, input, 3)).isEqualTo(changes);

            assertThat(contents(table).equals(model)).isTrue();
            assertThat(position(table)).isEqualTo(positionBefore + changes);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void reportsTheEarliestRepeatAndChangesNothing(int threads) {
        Table<Long, String> table = table(5);
        table.put(-1L, "stored");
        List<Map.Entry<Long, String>> input = new ArrayList<>(rows(0, 20_000, "new"));
        for (int ordinal : new int[] {19_000, 9_000, 15_000}) {
            input.set(ordinal, Map.entry(8_000L, "again"));
        }
        input.set(9_001, Map.entry(3L, "again"));
        input.set(9_002, Map.entry(-1L, "again"));
        assertRepeat(() -> load(table, OnDuplicate.FAIL, input, threads), 8_000, 9_000, OptionalLong.of(8_000));

        input.set(8_500, Map.entry(-1L, "again"));
        assertRepeat(() -> load(table, OnDuplicate.FAIL, input, threads), -1, 8_500, OptionalLong.empty());
        assertThat(contents(table)).isEqualTo(Map.of(-1L, "stored"));
        assertThat(position(table)).isEqualTo(1);
    }

    @Test
    void tellsApartKeysWhoseHashesAgreeInAllTheBitsThatAreKept() {
        long a = 749561;
        long b = 1643101;
        assertThat((hash(a) ^ hash(b)) << 24).isZero();
        Table<Long, String> table =
                Secrets.fixedTo((key, offset, length) -> Hashing.hash(key, offset, length, 0), () -> table(1));

        load(table, OnDuplicate.FAIL, List.of(Map.entry(a, "a")), 1);
        load(table, OnDuplicate.FAIL, List.of(Map.entry(b, "b")), 1);
        assertThat(contents(table)).isEqualTo(Map.of(a, "a", b, "b"));

        load(table, OnDuplicate.LAST, List.of(Map.entry(a, "1"), Map.entry(b, "2"), Map.entry(a, "3")), 1);
        assertThat(contents(table)).isEqualTo(Map.of(a, "3", b, "2"));
    }

    @Test
    void settlesOneKeyThatFillsManyChunks() {
        List<Map.Entry<Long, String>> input = IntStream.range(0, 20_000)
                .mapToObj(i -> Map.entry(i % 100 == 0 ? i : 1L, "row " + i))
                .toList();
        Table<Long, String> table = table(1);
        assertThat(load(table, OnDuplicate.LAST, input, 2)).isEqualTo(201);
        assertThat(table.getAll(List.of(1L, 300L))).containsExactly("row 19999", "row 300");
    }

    @Test
    void leavesTheTableAsItWasWhicheverPageIsRefused() {
        Table<Long, String> table = table(3);
        load(table, OnDuplicate.FAIL, rows(0, 200, "old"), 1);
        Map<Long, String> before = contents(table);
        PagePool pool = LocalStore.catalogOf(store).pool();
        List<Map.Entry<Long, String>> input = new ArrayList<>(rows(300, 400, "repeated"));
        input.addAll(rows(150, 600, "new"));
        int failures = 0;
        for (boolean loaded = false; !loaded; ) {
            var pagesLeft = new AtomicInteger(failures);
            pool.beforeAllocation(() -> {
                if (pagesLeft.getAndDecrement() <= 0) {
                    throw new OutOfPagesException("Refused.");
                }
            });
            try {
                loaded = load(table, OnDuplicate.LAST, input, 1) == 450;
            } catch (StoreFullException e) {
                failures++;
                assertThat(contents(table)).isEqualTo(before);
                assertThat(position(table)).isEqualTo(200);
                store.verify();
            }
        }
        assertThat(failures).isGreaterThan(50);
        assertThat(table.getAll(List.of(149L, 150L, 599L))).containsExactly("old", "new", "new");
    }

    @Test
    void aLoadThatDoesNotFitEndsAtOnceAndKeepsSayingWhy() {
        try (BulkLoad<Long, String> load = table(4).bulkLoad(OnDuplicate.FAIL);
                Writer<Long, String> writer = load.writer()) {
            String value = "x".repeat(1 << 20);
            assertThatThrownBy(() -> LongStream.range(0, 100).forEach(key -> writer.put(key, value)))
                    .isInstanceOf(StoreFullException.class);
            assertThat(store.stats().usedBytes()).isZero();
            assertThatThrownBy(() -> writer.put(1L, "")).isInstanceOf(StoreFullException.class);
            assertThatThrownBy(load::commit).isInstanceOf(StoreFullException.class);
        }
    }

    @Test
    void aCheckedExceptionFromAPartitionerEndsTheLoad() {
        IOException thrown = new IOException("no");
        Table<Long, String> table =
                store.table("t", Codecs.LONG, Codecs.STRING, options(2).partitioner(new Throwing(thrown)));
        BulkLoad<Long, String> load = table.bulkLoad(OnDuplicate.FAIL);
        Writer<Long, String> writer = load.writer();
        writer.put(1L, "one");

        assertThatThrownBy(writer::close).isSameAs(thrown);
        assertThatThrownBy(load::commit).isSameAs(thrown);
        assertThat(table.size()).isZero();
    }

    private record Throwing(Exception thrown) implements Partitioner {
        @Override
        public String name() {
            return "throwing";
        }

        @Override
        public int partitionOf(byte[] key, int offset, int length, int partitions) {
            throw Crew.rethrow(thrown);
        }
    }

    @Test
    void anOpenLoadIsInvisibleKeepsNoOneWaitingAndRollsBack() {
        Table<Long, String> table = table(4);
        try (BulkLoad<Long, String> load = fed(table, 3000)) {
            assertThat(store.stats().usedBytes()).isPositive();
            assertThat(table.get(1L)).isNull();
            table.put(1L, "meanwhile");
            table.clear();
            store.verify();
        }
        assertThat(store.stats().usedBytes()).isZero();
    }

    @Test
    void anAbandonedLoadIsRolledBack() {
        fed(table(4), 3000);
        while (store.stats().usedBytes() > 0 && !Thread.currentThread().isInterrupted()) {
            System.gc();
        }
        assertThat(store.stats().usedBytes()).isZero();
    }

    @Test
    void endsWithItsTableOrItsStore() {
        try (BulkLoad<Long, String> load = fed(table(4), 3000)) {
            store.dropTable("t");
            assertThat(store.stats().usedBytes()).isZero();
            assertThatThrownBy(load::commit).hasMessageContaining("was dropped");
        }
        Store other = Store.builder().open();
        try (BulkLoad<Long, String> load = fed(other.table("t", Codecs.LONG, Codecs.STRING, options(2)), 3000);
                Writer<Long, String> writer = load.writer()) {
            writer.put(-1L, "");
            other.close();
            assertThatIllegalStateException().isThrownBy(() -> writer.put(-2L, ""));
            assertThatIllegalStateException().isThrownBy(load::commit);
        }
    }

    @Test
    void needsEveryPartitionThatItTouches() {
        Table<Long, String> table = table(4);
        try (BulkLoad<Long, String> load = fed(table, 100)) {
            table.partition(3).drop();
            assertThatThrownBy(load::commit).isInstanceOf(PartitionStateException.class);
        }
        assertThatThrownBy(() -> fed(table, 100)).isInstanceOf(PartitionStateException.class);
        assertThat(store.stats().usedBytes()).isZero();
    }

    @Test
    void refusesMisuseAndLosesNoRow() {
        Table<Long, String> table = table(1);
        BulkLoad<Long, String> load = table.bulkLoad(OnDuplicate.LAST);
        Writer<Long, String> writer = load.writer();
        writer.put(1L, "last", BulkLoad.MAX_ORDINAL);
        writer.put(1L, "first", 0);
        assertThatIllegalArgumentException().isThrownBy(() -> writer.put(2L, "", -1));
        assertThatIllegalArgumentException().isThrownBy(() -> writer.put(2L, "\ud800"));
        assertThatIllegalArgumentException().isThrownBy(() -> load.commit(0));
        assertThatIllegalStateException().isThrownBy(load::commit).withMessageContaining("writers are open");
        writer.close();
        assertThatIllegalStateException().isThrownBy(() -> writer.put(2L, ""));
        assertThatIllegalStateException().isThrownBy(() -> table.invoke(3L, (key, value) -> "" + load.commit()));

        assertThat(load.commit()).isEqualTo(1);
        assertThatIllegalStateException().isThrownBy(load::commit);
        assertThatIllegalStateException().isThrownBy(load::writer);
        load.close();
        assertThat(contents(table)).isEqualTo(Map.of(1L, "last"));
    }

    @Test
    void readersAndWritersGoOnBesideCommits() {
        Table<Long, String> table = table(4);
        load(table, OnDuplicate.FAIL, rows(0, 1000, "row"), 1);
        var done = new AtomicBoolean();
        CompletableFuture<Long> puts = CompletableFuture.supplyAsync(
                () -> {
                    long count = 0;
                    for (; !done.get(); count++) {
                        assertThat(table.get(count % 1000)).isEqualTo("row");
                        table.put(-1 - count % 1000, "put");
                    }
                    return count;
                },
                task -> new Thread(task).start());
        try {
            for (int round = 1; round <= 6; round++) {
                load(table, OnDuplicate.LAST, rows(0, 2000L * round, "row"), 2);
            }
        } finally {
            done.set(true);
        }
        long putKeys = Math.min(1000, puts.join());
        assertThat(table.size()).isEqualTo(12_000 + putKeys);
    }

    private TableOptions options(int partitions) {
        return TableOptions.defaults().index(index).partitions(partitions);
    }

    private Table<Long, String> table(int partitions) {
        return store.table("t", Codecs.LONG, Codecs.STRING, options(partitions));
    }

    private static List<Map.Entry<Long, String>> rows(long from, long to, String value) {
        return LongStream.range(from, to).mapToObj(key -> Map.entry(key, value)).toList();
    }

    private static BulkLoad<Long, String> fed(Table<Long, String> table, int rows) {
        BulkLoad<Long, String> load = table.bulkLoad(OnDuplicate.FAIL);
        try (Writer<Long, String> writer = load.writer()) {
            LongStream.range(0, rows).forEach(key -> writer.put(key, "fed"));
        }
        return load;
    }

    /** Deals the rows out to the writers, last row first, so that only ordinals can tell their order. */
    private static <K> long load(
            Table<K, String> table, OnDuplicate rule, List<Map.Entry<K, String>> rows, int threads) {
        try (BulkLoad<K, String> load = table.bulkLoad(rule)) {
            var next = new AtomicInteger(rows.size());
            new Crew().run(threads, () -> {
                try (Writer<K, String> writer = load.writer()) {
                    for (int i; (i = next.decrementAndGet()) >= 0; ) {
                        writer.put(rows.get(i).getKey(), rows.get(i).getValue(), i);
                    }
                }
            });
            return load.commit(threads);
        }
    }

    private static void assertRepeat(Runnable load, long key, long ordinal, OptionalLong earlier) {
        assertThatExceptionOfType(DuplicateKeyException.class)
                .isThrownBy(load::run)
                .returns(key, e -> Codecs.LONG.fromBytes(e.encodedKey()))
                .returns(ordinal, DuplicateKeyException::ordinal)
                .returns(earlier, DuplicateKeyException::earlierOrdinal);
    }

    private static <K> Map<K, String> contents(Table<K, String> table) {
        return table.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static long position(Table<?, ?> table) {
        return IntStream.range(0, table.options().partitions())
                .mapToLong(number -> table.partition(number).position())
                .sum();
    }

    private static long hash(long key) {
        return Hashing.hash(RowEncoder.toBytes(Codecs.LONG, key), 0, Long.BYTES, 0);
    }
}
