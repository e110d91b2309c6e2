package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ConcurrencyTest {
    private static final int ROUNDS = Boolean.getBoolean("shardleaf.long") ? 100 : 1;

    private final Store store =
            Store.builder().pageSize(512).maxMemory(64 << 20).open();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    /** Slots are reused at once, so a reader that missed a validation would see a torn row, or another key's. */
    @ParameterizedTest(name = "values of up to {0} bytes, {1}")
    @CsvSource({"1,TREE", "3,TREE", "1500,TREE", "1500,HASH"})
    void readersSeeOnlyWholeValuesOfTheirOwnKeys(int maxExtraBytes, IndexKind index) throws Exception {
        Table<Long, byte[]> table = table("t", index);
        List<Long> keys = LongStream.range(0, 6).boxed().toList();
        keys.forEach(key -> table.put(key, Stamped.value(key, 0, 200)));
        List<Long> inScanOrder =
                keys.stream().sorted(table.asMap().comparator()).toList();
        new Race()
                .workers(2, number -> {
                    var random = new SplittableRandom(number);
                    for (int i = 0; i < 80_000 * ROUNDS; i++) {
                        long key = random.nextLong(keys.size());
                        table.put(key, Stamped.value(key, i, 200 + random.nextInt(maxExtraBytes)));
                    }
                })
                .meanwhile(() -> keys.forEach(key -> Stamped.check(key, table.get(key))))
                .meanwhile(() -> {
                    List<byte[]> values = table.getAll(keys);
                    keys.forEach(key -> Stamped.check(key, values.get(key.intValue())));
                })
                .meanwhile(() -> assertThat(scan(table.scan())).isEqualTo(inScanOrder))
                .finish();
    }

    @ParameterizedTest(name = "{0} partitions")
    @ValueSource(ints = {1, 16})
    void batchesInOppositeOrdersNeitherDeadlockNorLoseUpdates(int partitions) throws Exception {
        Table<Long, Long> table = store.table(
                "t", Codecs.LONG, Codecs.LONG, TableOptions.defaults().partitions(partitions));
        List<Long> ascending = LongStream.range(0, 500).boxed().toList();
        List<Long> descending =
                ascending.stream().sorted(Comparator.reverseOrder()).toList();
        new Race()
                .workers(4, number -> {
                    for (int i = 0; i < 200 * ROUNDS; i++) {
                        table.invokeAll(
                                number % 2 == 0 ? ascending : descending,
                                (key, count) -> count == null ? 1 : count + 1);
                    }
                })
                .meanwhile(store::verify)
                .meanwhile(() -> table.partition(0).own())
                .finish();
        assertThat(table.getAll(ascending)).containsOnly(800L * ROUNDS);
    }

    @ParameterizedTest(name = "{0} partitions")
    @ValueSource(ints = {1, 5})
    void aCursorReturnsEachKeyThatStaysPutExactlyOnce(int partitions) throws Exception {
        Table<Long, byte[]> table = store.table(
                "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(partitions));
        List<Long> stable = LongStream.range(0, 40).map(i -> i * 100).boxed().toList();
        stable.forEach(key -> table.put(key, Stamped.value(key, 0, 0)));
        Cursor<Long, byte[]> abandoned = table.scan();
        assertThat(abandoned.next()).isTrue();
        new Race()
                .workers(2, number -> {
                    var random = new SplittableRandom(number);
                    for (int i = 0; i < 2000 * ROUNDS; i++) {
                        long base = stable.get(random.nextInt(stable.size()));
                        Batch<Long, byte[]> batch = table.newBatch();
                        random.longs(80, base + 1, base + 100).forEach(key -> batch.put(key, Stamped.value(key, 1, 9)));
                        table.write(batch);
                        long doomed = stable.get(random.nextInt(stable.size()));
                        table.removeRange(Range.between(doomed + 1, doomed + 100));
                    }
                })
                .meanwhile(() -> assertThat(scan(table.scan()))
                        .isSorted()
                        .doesNotHaveDuplicates()
                        .containsAll(stable))
                .meanwhile(() -> assertThat(scan(table.scan(Range.<Long>all().descending())))
                        .isSortedAccordingTo(Comparator.reverseOrder())
                        .doesNotHaveDuplicates()
                        .containsAll(stable))
                .finish();
        table.clear();
        assertThat(store.stats().usedBytes()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void readersOfAClearedTableNeverSeeTheTableThatGotItsPages(IndexKind index) throws Exception {
        List<Table<Long, byte[]>> tables = List.of(table("a", index), table("b", index));
        List<Long> keys = LongStream.range(0, 200).boxed().toList();
        Race race = new Race().workers(2, number -> {
            Batch<Long, byte[]> batch = tables.get(number).newBatch();
            keys.forEach(key -> batch.put(key, Stamped.value(key + number, 0, key == 7 ? 2000 : 20)));
            for (int i = 0; i < 3000 * ROUNDS; i++) {
                tables.get(number).write(batch);
                tables.get(number).clear();
            }
        });
        race.meanwhile(() -> scan(tables.get(0).scan())).meanwhile(() -> {
            List<byte[]> values = tables.get(0).getAll(keys);
            for (long key : keys) {
                Stream.of(values.get((int) key), tables.get(0).get(key))
                        .filter(Objects::nonNull)
                        .forEach(value -> Stamped.check(key, value));
            }
        });
        race.finish();
    }

    @Test
    void aBatchThatTwoThreadsShareHarmsNothing() throws Exception {
        Table<Long, byte[]> table = store.table("t", Codecs.LONG, Codecs.BYTES);
        Batch<Long, byte[]> batch = table.newBatch();
        new Race()
                .workers(2, number -> {
                    for (long key = 0; key < 50_000; key++) {
                        try {
                            table.write(batch.put(key % 500, Stamped.value(key % 500, number, (int) (key % 90))));
                            batch.clear();
                        } catch (IllegalStateException e) {
                            assertThat(e).hasMessageContaining("one thread at a time");
                        }
                    }
                })
                .finish();
        assertThat(scan(table.scan())).isNotEmpty();
    }

    @Test
    void aValueIsRefusedIfAnotherThreadMovesItsCursorMeanwhile() {
        var amidDecoding = new AtomicReference<Runnable>(() -> {});
        Codec<byte[]> slow = new Codec<>() {
            @Override
            public void encode(byte[] value, ByteSink sink) {
                sink.putBytes(value);
            }

            @Override
            public byte[] decode(byte[] bytes, int offset, int length) {
                CompletableFuture.runAsync(amidDecoding.getAndSet(() -> {})).join();
                return Codecs.BYTES.decode(bytes, offset, length);
            }
        };
        Table<Long, byte[]> table = store.table("t", Codecs.LONG, slow);
        LongStream.range(0, 10).forEach(key -> table.put(key, Stamped.value(key, 0, 20)));
        Cursor<Long, byte[]> cursor = table.scan();
        assertThat(cursor.next()).isTrue();
        amidDecoding.set(cursor::next);

        assertThatThrownBy(cursor::value).hasMessageContaining("one thread at a time");
        Stamped.check(1, cursor.value());
    }

    private Table<Long, byte[]> table(String name, IndexKind index) {
        return store.table(
                name,
                Codecs.LONG,
                Codecs.BYTES,
                TableOptions.defaults().index(index).partitions(1));
    }

    private static List<Long> scan(Cursor<Long, byte[]> cursor) {
        var keys = new ArrayList<Long>();
        while (cursor.next()) {
            Stamped.check(cursor.key(), cursor.value());
            keys.add(cursor.key());
        }
        return keys;
    }
}
