package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class AppendTest {
    private static final AppenderOptions TENFOLD =
            AppenderOptions.defaults().reserveFactor(10).reserveAfter(2);

    private final Store store = Store.builder().maxMemory(64 << 20).open();
    private final Table<Long, String> table = table("log", 1);

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void idsCountUpAndAreNeverReused() {
        assertThat(table.append("a")).isEqualTo(1);
        assertThat(table.appendAll(List.of("b", "c"))).containsExactly(2, 3);
        assertThat(table.appendAll(List.of())).isEmpty();
        assertThat(table.getAll(List.of(1L, 2L, 3L))).containsExactly("a", "b", "c");
        table.remove(3L);
        assertThat(table.append("d")).isEqualTo(4);
        table.clear();
        assertThat(table.append("e")).isEqualTo(5);
        table.partition(0).drop();
        table.partition(0).own();
        assertThat(table("log", 1).append("f")).isEqualTo(6);
    }

    @ParameterizedTest
    @EnumSource
    void aRestartReusesNoId(IndexKind index, @TempDir Path directory) {
        Store.Builder builder = Store.builder().directory(directory.resolve("store"));
        var options = TableOptions.defaults().index(index).partitions(4);
        try (Store first = builder.open()) {
            Table<Long, String> log = first.table("log", Codecs.LONG, Codecs.STRING, options);
            log.put(5L, "mine");
            log.appendAll(values(9));
            first.backup(directory.resolve("crashed"));
            log.clear();
            log.partition(log.partitionOf(10L)).drop();
        }
        try (Store second = builder.open()) {
            assertThat(second.table("log", Codecs.LONG, Codecs.STRING).append("next"))
                    .isGreaterThan(10);
        }
        try (Store crashed = builder.directory(directory.resolve("crashed")).open()) {
            Table<Long, String> log = crashed.table("log", Codecs.LONG, Codecs.STRING);
            assertThat(log.get(5L)).isEqualTo("mine");
            log.clear();
            assertThat(log.append("next")).isGreaterThan(10);
        }
    }

    @Test
    void singleRowsReserveOnlyAfterTheThreshold() {
        try (Appender<String> appender = table.appender(TENFOLD)) {
            assertThat(new long[] {appender.append("a"), table.append("-"), appender.append("b"), table.append("-")})
                    .containsExactly(1, 2, 3, 4);
            assertThat(new long[] {appender.append("c"), table.append("-"), appender.append("d")})
                    .containsExactly(5, 15, 6);
        }
        assertThat(table.append("after a gap")).isEqualTo(16);
    }

    @Test
    void aBatchUsesUpItsBlockAndTheLastBlockGoesBack() {
        try (Appender<String> appender = table.appender(TENFOLD)) {
            assertThat(appender.appendAll(values(2))).containsExactly(1, 2);
            assertThat(table.append("-")).isEqualTo(21);
            assertThat(appender.appendAll(values(20)))
                    .startsWith(3)
                    .contains(20)
                    .endsWith(22, 23);
        }
        assertThat(table.append("-")).isEqualTo(24);
    }

    @Test
    void explicitKeysAreCrossedAndKept() {
        int explicit = 20_000;
        table.putAll(LongStream.rangeClosed(1, explicit).boxed().collect(Collectors.toMap(id -> id, id -> "mine")));
        table.put(Long.MAX_VALUE, "mine");
        long single = table.append("single");
        assertThat(single).isBetween(explicit + 1L, explicit + explicit / 16 + 2L);

        LongStream.rangeClosed(1, 30).forEach(step -> table.put(single + step, "mine"));
        long[] ids = table.appendAll(values(100));
        assertThat(ids).isSorted();
        assertHolds(table, ids);

        long last = ids[99];
        LongStream.rangeClosed(1, 40).forEach(step -> table.put(last + 3 * step, "mine"));
        assertHolds(table, table.appendAll(values(100)));
        assertThat(table.stream().filter(row -> row.getValue().equals("mine"))).hasSize(explicit + 1 + 30 + 40);
    }

    @Test
    void onlyOwnedPartitionsGetRows() {
        var options = TableOptions.defaults().partitions(64).startOwning(false);
        Table<Long, String> spread = store.table("spread", Codecs.LONG, Codecs.STRING, options);
        assertThatThrownBy(() -> spread.append("nowhere"))
                .isInstanceOf(PartitionStateException.class)
                .hasMessageContainingAll("EVICTED", "own()");

        spread.partition(7).own();
        spread.partition(63).own();
        long[] ids = spread.appendAll(values(200));
        assertThat(ids).isSorted();
        assertHolds(spread, ids);
        assertThat(LongStream.of(ids).mapToObj(spread::partitionOf)).containsOnly(7, 63);
    }

    @Test
    void aPartitionerThatAvoidsTheOwnedPartitionsIsRefused() {
        var options = TableOptions.defaults().partitions(2).partitioner(Partitioner.byPrefix(1));
        Table<Long, String> skewed = store.table("skewed", Codecs.LONG, Codecs.STRING, options);
        skewed.partition(skewed.partitionOf(1L)).drop();
        assertThatThrownBy(() -> skewed.append("nowhere")).isInstanceOf(PartitionStateException.class);
    }

    @Test
    void aFailedBatchTellsItsIdsAndBurnsTheRest() {
        try (Store small = Store.builder().maxMemory(128 << 10).open()) {
            Table<Long, String> full = small.table(
                    "full", Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(4));
            long[] ids = new long[10_000];
            Throwable failure = catchThrowable(() -> {
                try (Appender<String> appender = full.appender()) {
                    appender.appendAll(values(ids.length), ids);
                }
            });
            assertThat(failure).isInstanceOf(StoreFullException.class);
            List<Object> applied = ((PartialBatchException) failure.getSuppressed()[0]).appliedKeys();
            assertThat(applied).isNotEmpty().hasSize((int) full.size());
            assertThat(LongStream.of(ids).filter(id -> id != 0).boxed().toList())
                    .isEqualTo(applied);
            for (int row = 0; row < ids.length; row++) {
                assertThat(full.get(ids[row])).isEqualTo(ids[row] == 0 ? null : "value " + row);
            }
            small.verify();
            full.clear();
            assertThat(full.append("next")).isEqualTo(ids.length + 1);
        }
    }

    @Test
    void misuseIsRefusedAndCostsNoId() {
        assertThatThrownBy(
                        () -> store.table("words", Codecs.STRING, Codecs.STRING).append("a"))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("Codecs.LONG");
        assertThatThrownBy(() -> table.appendAll(Arrays.asList("a", null))).isInstanceOf(NullPointerException.class);
        assertThatThrownBy(() -> table.invoke(9L, (key, value) -> "" + table.append("a")))
                .hasMessageContaining("closure");
        assertThatThrownBy(() -> TENFOLD.reserveFactor(0)).isInstanceOf(IllegalArgumentException.class);
        Appender<String> appender = table.appender();
        assertThatThrownBy(() -> appender.appendAll(values(2), new long[1])).hasMessageContaining("longer array");
        appender.close();
        appender.close();
        assertThatThrownBy(() -> appender.append("a")).isInstanceOf(IllegalStateException.class);
        assertThat(table.append("first")).isEqualTo(1);
    }

    @Test
    void racingWritersNeverShareAnId() throws Exception {
        Table<Long, String> spread = table("spread", 4);
        Map<Long, String> model = new ConcurrentHashMap<>();
        var random = new SplittableRandom(1);
        new Race()
                .workers(6, writer -> appendMixed(spread, writer, model))
                .meanwhile(() -> {
                    long key = model.size() + random.nextLong(2000);
                    if (spread.partitionOf(key) != 0 && spread.putIfAbsent(key, "mine") == null) {
                        assertThat(model.put(key, "mine")).isNull();
                    }
                    spread.partition(0).drop();
                    spread.partition(0).own();
                })
                .finish();
        spread.partition(0).drop();
        model.keySet().removeIf(id -> spread.partitionOf(id) == 0);
        assertThat(spread.stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue))
                        .equals(model))
                .isTrue();
    }

    private static void appendMixed(Table<Long, String> table, int writer, Map<Long, String> model) {
        var random = new SplittableRandom(writer);
        for (int round = 0; round < 40; round++) {
            try (Appender<String> appender = table.appender(TENFOLD)) {
                for (int call = 0; call < 10; call++) {
                    List<String> values = values(random.nextBoolean() ? 1 : random.nextInt(30));
                    long[] ids = call == 0 ? table.appendAll(values) : appender.appendAll(values);
                    for (int row = 0; row < ids.length; row++) {
                        assertThat(model.put(ids[row], values.get(row))).isNull();
                    }
                }
            }
        }
    }

    private Table<Long, String> table(String name, int partitions) {
        return store.table(
                name, Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(partitions));
    }

    private static List<String> values(int count) {
        return IntStream.range(0, count).mapToObj(row -> "value " + row).toList();
    }

    private static void assertHolds(Table<Long, String> table, long[] ids) {
        assertThat(table.getAll(LongStream.of(ids).boxed().toList())).isEqualTo(values(ids.length));
    }
}
