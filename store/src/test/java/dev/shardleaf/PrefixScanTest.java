package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.internal.definition.BuiltInPartitioner;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A range that the partitioner keeps in one partition is read from that one alone. */
class PrefixScanTest {
    private static final byte[] ALPHABET = {0, 1, -2, -1};

    private final SplittableRandom random = new SplittableRandom(1);
    private final Store store = Store.builder().open();

    static Stream<Partitioner> partitioners() {
        return Stream.of(Partitioner.byPrefix(1), Partitioner.byPrefix(2), BuiltInPartitioner.DELIMITED_PART);
    }

    @AfterEach
    void verify() {
        try (store) {
            store.verify();
        }
    }

    @ParameterizedTest
    @MethodSource("partitioners")
    void anyRangeHasTheRowsOfAModel(Partitioner partitioner) {
        var table = store.table(
                "t",
                Codecs.BYTES,
                Codecs.BYTES,
                TableOptions.defaults().partitions(16).partitioner(partitioner));
        NavigableSet<byte[]> model = new TreeSet<>(Arrays::compareUnsigned);
        for (int round = 0; round < 600; round++) {
            byte[] stem = bytes(new byte[0], 3);
            for (int i = 0; i < 3; i++) {
                byte[] key = bytes(stem, 3);
                table.put(key, key);
                model.add(key);
            }
            byte[][] ends = {bytes(stem, 2), bytes(stem, 2)};
            Arrays.sort(ends, Arrays::compareUnsigned);
            Range<byte[]> range = Range.between(ends[0], ends[1]);
            var expected = model.subSet(ends[0], ends[1]);
            assertThat(keysOf(table.scan(range))).containsExactlyElementsOf(expected);
            assertThat(keysOf(table.scan(Range.<byte[]>all().from(ends[1]))))
                    .hasSize(model.tailSet(ends[1]).size());
            try (Snapshot snapshot = store.snapshot()) {
                assertThat(keysOf(snapshot.scan(table, range))).containsExactlyElementsOf(expected);
            }
            if (round % 8 == 0) {
                assertThat(table.removeRange(range)).isEqualTo(expected.size());
                expected.clear();
            }
        }
    }

    /** A scan fails if a partition that it has yet to read is dropped, which shows whether it reads it. */
    @Test
    void aScanOfOneFirstPartLeavesTheOtherPartitionsAlone() {
        var keys = CompositeKeyTest.LINE;
        var table = store.table(
                "t", keys, Codecs.INT, TableOptions.defaults().partitions(4).partitioner(keys.byFirstPart()));
        for (int row = 0; row < 100; row++) {
            table.put(new CompositeKeyTest.Line("order " + row / 5, row), row);
        }
        int own = table.partitionOf(new CompositeKeyTest.Line("order 7", 0));
        var cursor = table.scan(keys.startingWith("order 7"));
        table.partition((own + 1) % 4).drop();
        assertThat(keysOf(cursor)).extracting(CompositeKeyTest.Line::number).containsExactly(35, 36, 37, 38, 39);
    }

    private byte[] bytes(byte[] stem, int mostMore) {
        byte[] key = Arrays.copyOf(stem, stem.length + random.nextInt(mostMore + 1));
        for (int i = stem.length; i < key.length; i++) {
            key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return key;
    }

    private static <K> List<K> keysOf(Cursor<K, ?> cursor) {
        try (cursor) {
            List<K> keys = new ArrayList<>();
            while (cursor.next()) {
                keys.add(cursor.key());
            }
            return keys;
        }
    }
}
