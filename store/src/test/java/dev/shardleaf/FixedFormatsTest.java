package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.CompositeKeyTest.Cell;
import dev.shardleaf.CompositeKeyTest.Line;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Nodes of different versions must agree on all of this. If a test here fails, mend the code and not the test. */
class FixedFormatsTest {
    private final Store store = Store.builder().open();

    @AfterEach
    void verify() {
        try (store) {
            store.verify();
        }
    }

    @Test
    void encodings() {
        assertBytes(Codecs.LONG, Long.MIN_VALUE, "0000000000000000");
        assertBytes(Codecs.LONG, -1L, "7fffffffffffffff");
        assertBytes(Codecs.LONG, 0x0102030405060708L, "8102030405060708");
        assertBytes(Codecs.INT, -2, "7ffffffe");
        assertBytes(Codecs.INT, 0x01020304, "81020304");
        assertBytes(Codecs.STRING, "", "");
        assertBytes(Codecs.STRING, "a\0é€😀", "61 00 c3a9 e282ac f09f9880");
        assertBytes(Codecs.BYTES, new byte[] {0, -1}, "00ff");
        assertBytes(
                Codecs.UUID,
                UUID.fromString("f0112233-4455-6677-8899-aabbccddeeff"),
                "f0112233445566778899aabbccddeeff");
    }

    @Test
    void compositeEncodings() {
        assertBytes(CompositeKeyTest.LINE, new Line("a\0b", 1), "61 00ff 62 0000 80000001");
        assertBytes(CompositeKeyTest.CELL, new Cell(1, "", "c\0"), "8000000000000001 0000 6300");

        record Point(int x, int y) {}
        record Label(Point at, String text) {}
        var point = Codecs.composite(Point::new, Point::x, Codecs.INT, Point::y, Codecs.INT);
        var label = Codecs.composite(Label::new, Label::at, point, Label::text, Codecs.STRING);
        assertBytes(label, new Label(new Point(1, 2), "a"), "80000001 80000002 61");
    }

    @Test
    void partitions() {
        var numbers = store.table(
                "n", Codecs.LONG, Codecs.INT, TableOptions.defaults().partitions(1024));
        assertThat(Stream.of(0L, 1L, 2L, -1L, Long.MAX_VALUE).map(numbers::partitionOf))
                .containsExactly(285, 572, 903, 331, 312);
        var words = store.table(
                "w", Codecs.STRING, Codecs.INT, TableOptions.defaults().partitions(1000));
        assertThat(Stream.of("", "a", "12345678", "123456789", "Grace Hopper, 1906 to 1992")
                        .map(words::partitionOf))
                .containsExactly(883, 833, 986, 749, 975);
    }

    @Test
    void partitionerNames() {
        assertThat(Stream.of(Partitioner.hash(), Partitioner.byPrefix(8), CompositeKeyTest.LINE.byFirstPart())
                        .map(Partitioner::name))
                .containsExactly("hash", "hash-of-first-8-bytes", "hash-of-first-part");
    }

    @Test
    void digest() {
        var table = store.table("t", Codecs.LONG, Codecs.STRING);
        assertThat(table.partition(0).digest()).isZero();
        table.putAll(Map.of(1L, "Ada", 2L, "Grace Hopper", -3L, ""));
        assertThat(table.partition(0).digest()).isEqualTo(0x35D188265FFD326BL);
    }

    private static <T> void assertBytes(Codec<T> codec, T value, String spacedHex) {
        String hex = spacedHex.replace(" ", "");
        assertThat(HexFormat.of().formatHex(codec.toBytes(value))).isEqualTo(hex);
        assertThat(codec.decode(HexFormat.of().parseHex("aa" + hex + "bb"), 1, hex.length() / 2))
                .isEqualTo(value);
    }
}
