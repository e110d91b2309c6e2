package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans learn how far their callers read, and pass their buffers on. Neither may show in what they return. */
class ShortScanTest {
    private static final long ROWS = 3_000;

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void pagesOfAnyLengthHaveTheirRowsWhateverCameBefore(int partitions) {
        try (Store store = Store.builder().maxMemory(4 << 20).open()) {
            Table<Long, Long> table = filled(store, partitions);
            var random = new SplittableRandom(partitions);
            for (int habit = 0; habit < 200; habit++) {
                int length = random.nextInt(300) >> random.nextInt(6);
                for (int repeats = random.nextInt(1, 5); repeats > 0; repeats--) {
                    long from = random.nextLong(ROWS);
                    List<Long> values = new ArrayList<>();
                    try (Cursor<Long, Long> row = table.scan(Range.<Long>all().from(from))) {
                        while (values.size() < length && row.next()) {
                            values.add(row.value());
                        }
                    }
                    assertThat(values)
                            .isEqualTo(LongStream.range(from, ROWS)
                                    .limit(length)
                                    .boxed()
                                    .toList());
                }
            }
            store.verify();
        }
    }

    @Test
    void lentBytesOutliveTheirCursorAndASecondCloseHarmsNoOtherScan() {
        try (Store store = Store.builder().maxMemory(4 << 20).open()) {
            Table<Long, Long> table = filled(store, 1);
            Cursor<Long, Long> lender = onRow(table, 7);
            ByteBuffer lent = lender.valueBytes();
            lender.close();
            Cursor<Long, Long> closedTwice = onRow(table, 100);
            closedTwice.close();
            Cursor<Long, Long> open = onRow(table, 200);
            closedTwice.close();

            assertThat(onRow(table, 300).value()).isEqualTo(300);
            assertThat(open.value()).isEqualTo(200);
            assertThat(lent.getLong() ^ Long.MIN_VALUE).isEqualTo(7);
            store.verify();
        }
    }

    private static Cursor<Long, Long> onRow(Table<Long, Long> table, long key) {
        Cursor<Long, Long> cursor = table.scan(Range.<Long>all().from(key));
        assertThat(cursor.next()).isTrue();
        return cursor;
    }

    private static Table<Long, Long> filled(Store store, int partitions) {
        Table<Long, Long> table = store.table(
                "t", Codecs.LONG, Codecs.LONG, TableOptions.defaults().partitions(partitions));
        LongStream.range(0, ROWS).forEach(key -> table.put(key, key));
        return table;
    }
}
