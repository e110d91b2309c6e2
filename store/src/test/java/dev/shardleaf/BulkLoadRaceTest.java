package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Loads are committed and taken back under readers and compaction, in a store that they keep filling. */
@Timeout(600)
@Tag("slow")
class BulkLoadRaceTest {
    private static final int ROUNDS = Boolean.getBoolean("shardleaf.long") ? 1000 : 10;
    private static final int STEADY_KEYS = 300;

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void noSteadyRowIsLostOrMisread(IndexKind index) throws Exception {
        try (Store store = Store.builder().pageSize(512).maxMemory(1 << 20).open()) {
            Table<Long, byte[]> table = store.table(
                    "t",
                    Codecs.LONG,
                    Codecs.BYTES,
                    TableOptions.defaults().index(index).partitions(3));
            List<Long> steady = LongStream.range(0, STEADY_KEYS).boxed().toList();
            steady.forEach(key -> table.put(key, Stamped.value(key, 0, 20)));
            var commits = new AtomicInteger();
            new Race()
                    .workers(2, loader -> commits.addAndGet(loadAndRemove(table, loader)))
                    .meanwhile(() -> {
                        store.compact();
                        LockSupport.parkNanos(5_000_000);
                    })
                    .meanwhile(() -> read(table, steady))
                    .finish();
            assertThat(commits.get()).isBetween(1, 2 * ROUNDS - 1);
            assertThat(table.size()).isEqualTo(STEADY_KEYS);
            store.verify();
        }
    }

    /** Each load replaces the steady rows and adds others. Returns how many fitted. */
    private static int loadAndRemove(Table<Long, byte[]> table, int loader) {
        var random = new SplittableRandom(loader);
        int commits = 0;
        for (int round = 0; round < ROUNDS; round++) {
            List<Long> added = LongStream.range(0, random.nextInt(25_000))
                    .mapToObj(i -> STEADY_KEYS + 2 * i + loader)
                    .toList();
            boolean committed = tryLoad(table, added, round);
            assertThat(table.getAll(added).stream().allMatch(value -> (value != null) == committed))
                    .isTrue();
            table.removeAll(added);
            commits += committed ? 1 : 0;
        }
        return commits;
    }

    private static boolean tryLoad(Table<Long, byte[]> table, List<Long> added, int fill) {
        try (BulkLoad<Long, byte[]> load = table.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
            try (BulkLoad.Writer<Long, byte[]> writer = load.writer()) {
                LongStream.range(0, STEADY_KEYS)
                        .forEach(key -> writer.put(key, Stamped.value(key, fill, key == 7 ? 2000 : 20)));
                added.forEach(key -> writer.put(key, Stamped.value(key, fill, 0)));
            }
            load.commit(3);
            return true;
        } catch (StoreFullException e) {
            return false;
        }
    }

    private static void read(Table<Long, byte[]> table, List<Long> steady) {
        List<byte[]> values = table.getAll(steady);
        steady.forEach(key -> Stamped.check(key, values.get(key.intValue())));
        steady.forEach(key -> Stamped.check(key, table.get(key)));
        var seen = new ArrayList<Long>();
        try (Cursor<Long, byte[]> cursor = table.scan()) {
            while (cursor.next()) {
                Stamped.check(cursor.key(), cursor.value());
                if (cursor.key() < STEADY_KEYS) {
                    seen.add(cursor.key());
                }
            }
        }
        assertThat(seen.stream().sorted().toList()).isEqualTo(steady);
    }
}
