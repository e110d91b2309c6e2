package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What each kind of scan does when a partition is dropped under it. */
class DroppedPartitionScanTest {
    private static final int ROWS = 4_000;

    @ParameterizedTest
    @EnumSource
    void liveScansThrowAndASnapshotsKeepsTheRows(IndexKind index) {
        try (Store store = Store.builder().maxMemory(4 << 20).open()) {
            Table<Long, Long> table = filled(store, index);
            try (Snapshot snapshot = store.snapshot()) {
                Cursor<Long, Long> ofTable = onFirstRow(table.scan());
                Cursor<Long, Long> ofPartition = onFirstRow(table.partition(0).scan());
                Cursor<Long, Long> ofSnapshot = onFirstRow(snapshot.scan(table));

                table.partition(0).drop();

                assertThatThrownBy(() -> keys(ofTable)).isInstanceOf(PartitionStateException.class);
                assertThatThrownBy(() -> keys(ofPartition)).isInstanceOf(PartitionStateException.class);
                assertThat(keys(ofSnapshot)).hasSize(ROWS - 1);
            }
            store.verify();
        }
    }

    @ParameterizedTest
    @CsvSource({"TREE, false", "TREE, true", "HASH, false", "HASH, true"})
    void everyKindOfScanThrowsEvenIfThePartitionIsOwnedAgain(IndexKind index, boolean ownedAgain) {
        try (Store store = Store.builder().maxMemory(4 << 20).open()) {
            Table<Long, Long> table = filled(store, index);
            List<Cursor<Long, Long>> cursors = new ArrayList<>(List.of(
                    table.scan(),
                    onFirstRow(table.scan()),
                    onFirstRow(table.partition(1).scan()),
                    onFirstRow(table.only(PartitionState.OWNING).scan())));
            if (index == IndexKind.TREE) {
                cursors.add(onFirstRow(table.scan(10L, 3_000L)));
                cursors.add(onFirstRow(table.scan(Range.<Long>all().descending())));
            }
            List<Iterator<?>> iterators = List.of(
                    table.stream().iterator(),
                    table.asMap().keySet().iterator(),
                    table.asMap().values().iterator(),
                    table.asMap().entrySet().iterator());
            iterators.forEach(Iterator::next);

            table.partition(1).drop();
            if (ownedAgain) {
                table.partition(1).own();
            }

            cursors.forEach(cursor -> assertLosesPartition(1, () -> keys(cursor)));
            iterators.forEach(rows -> assertLosesPartition(1, () -> rows.forEachRemaining(row -> {})));
            assertThat(keys(table.scan())).isEqualTo(keys(table.partition(0).scan()));
        }
    }

    @Test
    void aLargeRowWhoseKeyWasReadIsNotSkipped() {
        try (Store store = Store.builder().maxMemory(4 << 20).open()) {
            Table<Long, String> table = store.table(
                    "t", Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(1));
            table.put(1L, "x".repeat(100_000));
            table.put(2L, "y".repeat(100_000));
            Cursor<Long, String> cursor = table.scan(0L, 10L);
            assertThat(cursor.next()).isTrue();

            table.partition(0).drop();
            table.partition(0).own();

            assertLosesPartition(0, cursor::next);
        }
    }

    @Test
    void aFinishedPartitionOneThatWasLeftOutAndAClearDoNoHarm() {
        try (Store store = Store.builder().maxMemory(4 << 20).open()) {
            Table<Long, Long> table = filled(store, IndexKind.HASH);
            Cursor<Long, Long> cursor = onFirstRow(table.scan());
            while (table.partitionOf(cursor.key()) == 0) {
                onFirstRow(cursor);
            }
            table.partition(0).drop();
            assertThat(keys(cursor)).hasSize((int) table.size() - 1);

            Cursor<Long, Long> without = table.scan();
            table.partition(0).own();
            table.partition(0).drop();
            assertThat(keys(without)).hasSize((int) table.size());

            Cursor<Long, Long> cleared = table.scan();
            table.clear();
            assertThat(keys(cleared)).isEmpty();
        }
    }

    private static Table<Long, Long> filled(Store store, IndexKind index) {
        Table<Long, Long> table = store.table(
                "t",
                Codecs.LONG,
                Codecs.LONG,
                TableOptions.defaults().index(index).partitions(2));
        LongStream.range(0, ROWS).forEach(key -> table.put(key, key));
        return table;
    }

    private static void assertLosesPartition(int number, ThrowingCallable scan) {
        assertThatThrownBy(scan)
                .isInstanceOfSatisfying(
                        PartitionStateException.class,
                        e -> assertThat(e.partition()).isEqualTo(number));
    }

    private static Cursor<Long, Long> onFirstRow(Cursor<Long, Long> cursor) {
        assertThat(cursor.next()).isTrue();
        return cursor;
    }

    private static Set<Long> keys(Cursor<Long, Long> cursor) {
        Set<Long> keys = new HashSet<>();
        while (cursor.next()) {
            keys.add(cursor.key());
        }
        return keys;
    }
}
