package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CloseTest {
    private static final List<Long> KEYS = LongStream.range(0, 300).boxed().toList();

    @ParameterizedTest(name = "dropping the table instead: {0}")
    @ValueSource(booleans = {false, true})
    void closeDuringAnyOperationGivesIllegalStateException(boolean dropTable) throws Exception {
        for (int round = 0; round < 25; round++) {
            Store store = Store.builder().maxMemory(16 << 20).open();
            Table<Long, byte[]> table = store.table(
                    "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(4));
            KEYS.forEach(key -> table.put(key, Stamped.value(key, 0, 50)));
            List<Runnable> operations = operations(table);
            var started = new CountDownLatch(operations.size());
            Race race = new Race().workers(operations.size(), number -> {
                operations.get(number).run();
                started.countDown();
                assertThatThrownBy(() ->
                                Stream.generate(() -> operations.get(number)).forEach(Runnable::run))
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining(dropTable ? "was dropped" : "store is closed");
            });
            assertThat(started.await(1, TimeUnit.MINUTES)).isTrue();
            if (dropTable) {
                store.dropTable("t");
                race.finish();
                assertThat(store.stats().usedBytes()).isZero();
                store.verify();
            }
            store.close();
            race.finish();
        }
    }

    @Test
    void everythingIsRefusedAfterClose() {
        Store store = Store.builder().open();
        Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG);
        table.putAll(Map.of(1L, 1L, 2L, 2L));
        Partition<Long, Long> partition = table.partition(0);
        Cursor<Long, Long> cursor = table.scan();
        assertThat(cursor.next()).isTrue();
        Batch<Long, Long> batch = table.newBatch();
        store.close();
        store.close();
        Stream.<Runnable>of(
                        store::stats,
                        store::verify,
                        store::tableNames,
                        () -> store.dropTable("t"),
                        () -> store.table("t", Codecs.LONG, Codecs.LONG),
                        table::size,
                        table::clear,
                        table::scan,
                        table::newBatch,
                        () -> batch.put(1L, 1L),
                        () -> table.getAll(List.of()),
                        () -> table.putAll(Map.of()),
                        cursor::next,
                        cursor::value,
                        partition::state,
                        partition::digest,
                        partition::own)
                .forEach(call -> assertThatThrownBy(call::run).isInstanceOf(IllegalStateException.class));
        cursor.close();
    }

    private static List<Runnable> operations(Table<Long, byte[]> table) {
        return List.of(
                () -> Stamped.check(7, table.get(7L)),
                () -> Stamped.check(299, table.getAll(KEYS).get(299)),
                () -> table.put(
                        7L, Stamped.value(7, 1, ThreadLocalRandom.current().nextInt(20_000))),
                () -> table.invokeAll(KEYS, (key, value) -> Stamped.value(key, 2, value.length % 97)),
                () -> table.removeRange(Range.<Long>all().from(1000L)),
                () -> {
                    int rows = 0;
                    for (Cursor<Long, byte[]> cursor = table.scan(); cursor.next(); rows++) {
                        Stamped.check(cursor.key(), cursor.value());
                    }
                    assertThat(rows).isEqualTo(KEYS.size());
                });
    }
}
