package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows, fragments and index pages move, and chunks are released, under readers and writers who keep filling the store. */
@Timeout(600)
class CompactionRaceTest {
    private static final int WAVES = Boolean.getBoolean("shardleaf.long") ? 1000 : 12;
    private static final int WRITERS = 2;
    private static final int STEADY_KEYS = 400;

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void noRowIsLostOrMisread(IndexKind index) throws Exception {
        try (Store store = Store.builder().pageSize(512).maxMemory(1 << 20).open()) {
            Table<Long, byte[]> table = store.table(
                    "t",
                    Codecs.LONG,
                    Codecs.BYTES,
                    TableOptions.defaults().index(index).partitions(3));
            List<Long> steady =
                    LongStream.range(0, STEADY_KEYS).map(i -> i << 32).boxed().toList();
            steady.forEach(key -> table.put(key, Stamped.value(key, 0, 20)));
            var shrinks = new AtomicInteger();
            new Race()
                    .workers(WRITERS, writer -> churn(table, writer))
                    .meanwhile(() -> {
                        long before = store.stats().reservedBytes();
                        store.compact();
                        shrinks.addAndGet(store.stats().reservedBytes() < before ? 1 : 0);
                        LockSupport.parkNanos(2_000_000);
                    })
                    .meanwhile(() -> read(table, steady))
                    .finish();
            assertThat(shrinks).hasPositiveValue();
            store.verify();
        }
    }

    /** In waves: fills the store, rewrites some steady keys, and removes most of its own rows. */
    private static void churn(Table<Long, byte[]> table, int writer) {
        var random = new SplittableRandom(writer);
        var model = new HashMap<Long, byte[]>();
        for (int wave = 0; wave < WAVES; wave++) {
            int largest = wave % 2 == 0 ? 60 : 3000;
            assertThatThrownBy(() -> {
                        while (true) {
                            long key = random.nextLong(STEADY_KEYS) << 32;
                            key += random.nextInt(8) == 0 ? 0 : 1 + writer + WRITERS * random.nextLong(1 << 20);
                            byte[] value =
                                    Stamped.value(key, model.size(), random.nextInt((int) key == 0 ? 700 : largest));
                            table.invoke(key, (same, old) -> value);
                            if ((int) key != 0) {
                                model.put(key, value);
                            }
                        }
                    })
                    .isInstanceOf(StoreFullException.class);
            model.forEach((key, value) ->
                    assertThat(Arrays.equals(table.get(key), value)).isTrue());
            List<Long> doomed = model.keySet().stream()
                    .filter(key -> random.nextInt(10) > 0)
                    .toList();
            table.removeAll(doomed);
            doomed.forEach(model::remove);
        }
    }

    private static void read(Table<Long, byte[]> table, List<Long> steady) {
        List<byte[]> values = table.getAll(steady);
        IntStream.range(0, STEADY_KEYS).forEach(i -> Stamped.check(steady.get(i), values.get(i)));
        steady.forEach(key -> Stamped.check(key, table.get(key)));
        int seen = 0;
        try (Cursor<Long, byte[]> cursor = table.scan()) {
            while (cursor.next()) {
                Stamped.check(cursor.key(), cursor.value());
                seen += cursor.key().intValue() == 0 ? 1 : 0;
            }
        }
        assertThat(seen).isEqualTo(STEADY_KEYS);
    }
}
