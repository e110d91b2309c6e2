package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What each kind of scan does when a partition is dropped under it. */
class DroppedPartitionScanTest {
    private static final int ROWS = 4_000;

    @ParameterizedTest
    @EnumSource
    void aTablesScanGoesOnAPartitionsThrowsAndASnapshotsKeepsTheRows(IndexKind index) {
        try (Store store = Store.builder().maxMemory(4 << 20).open()) {
            Table<Long, Long> table = store.table(
                    "t",
                    Codecs.LONG,
                    Codecs.LONG,
                    TableOptions.defaults().index(index).partitions(2));
            LongStream.range(0, ROWS).forEach(key -> table.put(key, key));
            Set<Long> otherKeys = keys(table.partition(1).scan());
            try (Snapshot snapshot = store.snapshot()) {
                Cursor<Long, Long> ofTable = onFirstRow(table.scan());
                Cursor<Long, Long> ofPartition = onFirstRow(table.partition(0).scan());
                Cursor<Long, Long> ofSnapshot = onFirstRow(snapshot.scan(table));
                otherKeys.remove(ofTable.key());

                table.partition(0).drop();

                assertThat(keys(ofTable)).hasSizeLessThan(ROWS * 3 / 4).matches(rest -> rest.containsAll(otherKeys));
                assertThatThrownBy(() -> keys(ofPartition)).isInstanceOf(PartitionStateException.class);
                assertThat(keys(ofSnapshot)).hasSize(ROWS - 1);
            }
            store.verify();
        }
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
