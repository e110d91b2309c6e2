package dev.shardleaf;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.shardleaf.internal.definition.BuiltInPartitioner;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CompositeKeyTest {
    record Line(String order, int number) {}

    record Cell(long sheet, String column, String note) {}

    record Nested(Line left, String middle, Cell right) {}

    /** A user's codec whose bytes take every value, so that FF can follow an escaped zero. */
    private static final Codec<String> LATIN = Codec.of(
            text -> text.getBytes(StandardCharsets.ISO_8859_1),
            bytes -> new String(bytes, StandardCharsets.ISO_8859_1));

    static final CompositeCodec<Line, String> LINE =
            Codecs.composite(Line::new, Line::order, Codecs.STRING, Line::number, Codecs.INT);
    static final CompositeCodec<Cell, Long> CELL =
            Codecs.composite(Cell::new, Cell::sheet, Codecs.LONG, Cell::column, LATIN, Cell::note, Codecs.STRING);
    private static final CompositeCodec<Nested, Line> NESTED =
            Codecs.composite(Nested::new, Nested::left, LINE, Nested::middle, LATIN, Nested::right, CELL);

    private static final Comparator<Line> LINE_ORDER = comparing(Line::order).thenComparing(Line::number);
    private static final Comparator<Cell> CELL_ORDER =
            comparing(Cell::sheet).thenComparing(Cell::column).thenComparing(Cell::note);
    private static final TableOptions SPREAD = TableOptions.defaults().partitions(37);

    private final SplittableRandom random = new SplittableRandom(1);
    private final Store store = Store.builder().open();

    @AfterEach
    void verify() {
        try (store) {
            store.verify();
        }
    }

    @Test
    void keysKeepTheOrderOfTheirParts() {
        assertOrder(LINE, this::line, LINE_ORDER);
        assertOrder(CELL, this::cell, CELL_ORDER);
        assertOrder(
                NESTED,
                () -> new Nested(line(), text(), cell()),
                comparing(Nested::left, LINE_ORDER)
                        .thenComparing(Nested::middle)
                        .thenComparing(Nested::right, CELL_ORDER));
    }

    @Test
    void aPrefixMatchesWholeParts() {
        Table<Line, Integer> lines = filled(LINE, this::line);
        Table<Cell, Integer> cells = filled(CELL, this::cell);
        List<Line> allLines = keys(lines, Range.all());
        List<Cell> allCells = keys(cells, Range.all());
        for (int round = 0; round < 100; round++) {
            Cell wanted = cell();
            assertThat(keys(lines, LINE.startingWith(wanted.note())))
                    .isEqualTo(allLines.stream()
                            .filter(line -> line.order().equals(wanted.note()))
                            .toList());
            List<Cell> ofSheet = allCells.stream()
                    .filter(cell -> cell.sheet() == wanted.sheet())
                    .toList();
            assertThat(keys(cells, CELL.startingWith(wanted.sheet())))
                    .isNotEmpty()
                    .isEqualTo(ofSheet);
            assertThat(keys(cells, CELL.startingWith(wanted.sheet(), wanted.column())))
                    .isEqualTo(ofSheet.stream()
                            .filter(cell -> cell.column().equals(wanted.column()))
                            .toList());
        }
    }

    @Test
    void aKeyJoinsItsFirstPartInAnotherTable() {
        var orders = store.table("orders", Codecs.STRING, Codecs.INT, SPREAD);
        var sheets = store.table("sheets", Codecs.LONG, Codecs.INT, SPREAD);
        var plainLines = store.table("plain", LINE, Codecs.INT, SPREAD);
        var lines = store.table("lines", LINE, Codecs.INT, SPREAD.partitioner(LINE.byFirstPart()));
        var cells = store.table("cells", CELL, Codecs.INT, SPREAD.partitioner(CELL.byFirstPart()));
        var nested = store.table("nested", NESTED, Codecs.INT, SPREAD.partitioner(NESTED.byFirstPart()));
        for (int round = 0; round < 1000; round++) {
            Line line = line();
            Cell cell = cell();
            assertThat(lines.partitionOf(line)).isEqualTo(orders.partitionOf(line.order()));
            assertThat(cells.partitionOf(cell)).isEqualTo(sheets.partitionOf(cell.sheet()));
            assertThat(nested.partitionOf(new Nested(line, text(), cell))).isEqualTo(plainLines.partitionOf(line));
        }
    }

    @Test
    void builtInPartitionersAreFoundByName() {
        byte[] key = {1, 0, -1, 2, 0, 0, 3, 4, 5, 6};
        for (Partitioner original :
                List.of(Partitioner.hash(), LINE.byFirstPart(), CELL.byFirstPart(), Partitioner.byPrefix(8192))) {
            Partitioner found = BuiltInPartitioner.named(original.name());
            assertThat(found.name()).isEqualTo(original.name());
            assertThat(found.partitionOf(key, 0, 10, 65_536)).isEqualTo(original.partitionOf(key, 0, 10, 65_536));
        }
        assertThat(Stream.of("mine", "hash-of-first-0-bytes", "hash-of-first-08-bytes", "hash-of-first-8193-bytes")
                        .map(BuiltInPartitioner::named))
                .containsOnlyNulls();
    }

    @Test
    void mistakesAreRefused() {
        Table<Line, Integer> lines = store.table("lines", LINE, Codecs.INT);
        assertThatNullPointerException().isThrownBy(() -> lines.put(new Line(null, 1), 1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> lines.put(new Line("\0".repeat(600), 1), 1))
                .withMessageContaining("1,206");
        assertThatIllegalArgumentException().isThrownBy(() -> LINE.startingWith("a", 1));
        assertThatIllegalArgumentException().isThrownBy(() -> Partitioner.byPrefix(0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> store.table("lines", CELL, Codecs.INT))
                .withMessageContaining("composite(STRING, INT), not composite(LONG, user codec, STRING)");
        assertThatIllegalArgumentException().isThrownBy(() -> LINE.decode(new byte[] {1, 0, 0}, 0, 2));
        assertThatIllegalArgumentException().isThrownBy(() -> CELL.decode(new byte[20], 0, 7));
        assertThat(lines.size()).isZero();
    }

    private <K> void assertOrder(Codec<K> codec, Supplier<K> keys, Comparator<K> order) {
        List<K> written = Stream.generate(keys).limit(3000).toList();
        var inOrder = written.iterator();
        assertThat(keys(filled(codec, inOrder::next), Range.all()))
                .isEqualTo(written.stream().distinct().sorted(order).toList());
    }

    private <K> Table<K, Integer> filled(Codec<K> codec, Supplier<K> keys) {
        Table<K, Integer> table = store.table(codec.toString(), codec, Codecs.INT, SPREAD.partitions(3));
        for (int i = 0; i < 3000; i++) {
            table.put(keys.get(), i);
        }
        return table;
    }

    private static <K> List<K> keys(Table<K, ?> table, Range<K> range) {
        return table.stream(range).map(Map.Entry::getKey).toList();
    }

    private Line line() {
        return new Line(text(), new int[] {Integer.MIN_VALUE, -1, 0, 255, Integer.MAX_VALUE}[random.nextInt(5)]);
    }

    private Cell cell() {
        return new Cell(new long[] {Long.MIN_VALUE, -1, 0, Long.MAX_VALUE}[random.nextInt(4)], text(), text());
    }

    /** Short and of few letters, so that parts are often equal or prefixes of each other. */
    private String text() {
        return random.ints(random.nextInt(4), 0, 3)
                .mapToObj(List.of("\0", "\1", "ÿ")::get)
                .collect(Collectors.joining());
    }
}
