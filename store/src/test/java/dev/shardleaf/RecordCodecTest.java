package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.encoding.RowEncoder;
import java.lang.management.ManagementFactory;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bytes of records: their order, their format, and what cannot be encoded or decoded. */
@SuppressWarnings("ArrayRecordComponent")
class RecordCodecTest {
    record Primitives(boolean a, byte b, short c, char d, int e, long f, float g, double h) {}

    record Boxes(Boolean a, Byte b, Short c, Character d, Integer e, Long f, Float g, Double h) {}

    record Others(String a, byte[] b, UUID c, DayOfWeek d, BigInteger e, BigDecimal f, List<List<String>> g) {}

    record Dates(Instant a, Duration b, Period c, Year d, YearMonth e, MonthDay f, LocalDate g, LocalTime h) {}

    record Zones(LocalDateTime a, OffsetTime b, OffsetDateTime c, ZonedDateTime d, ZoneOffset e, ZoneId f) {}

    record Line(String item, int count) {}

    record Nested(Line first, List<Line> rest, BigDecimal total) {}

    record Price(BigDecimal amount) {}

    @ParameterizedTest
    @ValueSource(
            classes = {Primitives.class, Boxes.class, Others.class, Dates.class, Zones.class, Nested.class, Price.class
            })
    <R extends Record> void randomRecordsComeBackAndSortByEachComponent(Class<R> type) throws Exception {
        Codec<R> codec = Codecs.record(type);
        RandomValues values = new RandomValues(1);
        for (int i = 0; i < 1_000; i++) {
            R a = values.record(type);
            List<Object> mixed = RandomValues.componentsOf(values.record(type));
            for (int shared = 0; shared < i % (mixed.size() + 1); shared++) {
                mixed.set(shared, RandomValues.componentsOf(a).get(shared));
            }
            R b = type.cast(type.getDeclaredConstructors()[0].newInstance(mixed.toArray()));

            assertThat(codec.fromBytes(codec.toBytes(a)))
                    .usingComparator(RandomValues::compare)
                    .isEqualTo(a);
            assertThat(Integer.signum(Arrays.compareUnsigned(codec.toBytes(a), codec.toBytes(b))))
                    .as("%s against %s", a, b)
                    .isEqualTo(Integer.signum(RandomValues.compare(a, b)));
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Boxes.class, Others.class, Dates.class, Zones.class, Nested.class, Price.class})
    <R extends Record> void damagedBytesAreARecordOrRefused(Class<R> type) {
        Codec<R> codec = Codecs.record(type);
        RandomValues values = new RandomValues(2);
        Random random = new Random(2);
        int refused = 0;
        for (int i = 0; i < 1_000; i++) {
            byte[] bytes = codec.toBytes(values.record(type));
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            try {
                assertThat(codec.decode(bytes, 0, bytes.length - random.nextInt(2)))
                        .isInstanceOf(type);
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageContainingAll(type.getName(), "Use the codec that wrote them");
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(250);
    }

    @Test
    void theFormatNeverChanges() {
        assertBytes(
                new Primitives(true, (byte) -1, (short) 2, 'a', -3, 4, -1f, 1d),
                "01 7f 8002 0061 7ffffffd 8000000000000004 407fffff bff0000000000000");
        assertBytes(new Boxes(false, null, null, null, 1, null, null, null), "0100 00 00 00 0180000001 00 00 00");
        assertBytes(
                new Others(
                        "a\0",
                        new byte[] {0, -1},
                        new UUID(1, 2),
                        DayOfWeek.TUESDAY,
                        BigInteger.valueOf(-129),
                        null,
                        Arrays.asList(List.of("b"), null)),
                "016100ff0000 0100ffff0000 0100000000000000010000000000000002 010001 017eff7f 00 01 020262000000 01 00");
        assertBytes(new Price(new BigDecimal("1.0")), "01 02 81 02c68af0bb140000 81");
        assertBytes(
                new Price(new BigDecimal("-1E+200")), "01 00 007fffffffffffff37 fd39750f44ebffff 007fffffffffffff38");
        assertBytes(new Price(new BigDecimal("1.000000000000000001")), "01 02 81 02c68af0bb140001 02c68af0bb140000 92");
        assertBytes(new Price(new BigDecimal("0.00")), "01 01 82");
        assertBytes(new Nested(new Line("", 0), List.of(), null), "01 010000 80000000 0100 00");

        LocalDateTime local = LocalDateTime.of(1970, 1, 2, 0, 0, 0, 5);
        ZoneOffset east = ZoneOffset.ofHours(1);
        assertBytes(
                new Dates(
                        Instant.ofEpochSecond(-1, 2),
                        Duration.ofSeconds(3, 4),
                        Period.of(1, 2, 3),
                        Year.of(1),
                        YearMonth.of(2, 3),
                        MonthDay.of(4, 5),
                        local.toLocalDate(),
                        local.toLocalTime()),
                "017fffffffffffffff00000002 01800000000000000300000004 01800000018000000280000003 0180000001"
                        + " 018000000203 010405 01800007b20102 010000000000000005");
        assertBytes(
                new Zones(
                        local,
                        OffsetTime.of(1, 0, 0, 6, east),
                        local.atOffset(east),
                        local.atZone(ZoneId.of("CET")),
                        east,
                        ZoneId.of("UTC")),
                "01800007b201020000000000000005 01800000000000000680000e10 0180000000000143700000000580000e10"
                        + " 0180000000000143700000000580000e104345540000 017ffff1f0 015554430000");
    }

    @Test
    void aTableScansInOrderAndByPrefix() {
        RecordCodec<Line> lines = Codecs.record(Line.class);
        RandomValues values = new RandomValues(3);
        Map<Line, Line> model = new TreeMap<>(RandomValues::compare);
        try (Store store = Store.builder().maxMemory(8 << 20).open()) {
            Table<Line, Line> table = store.table("t", lines, lines);
            for (int i = 0; i < 1_000; i++) {
                Line key = values.record(Line.class);
                Line value = values.record(Line.class);
                table.put(key, value);
                model.put(key, value);
            }
            assertThat(table.stream(Range.all()).map(row -> Map.entry(row.getKey(), row.getValue())))
                    .containsExactlyElementsOf(model.entrySet());
            assertThat(table.stream(lines.startingWith("a")).map(Map.Entry::getKey))
                    .isNotEmpty()
                    .containsExactlyElementsOf(model.keySet().stream()
                            .filter(key -> "a".equals(key.item()))
                            .toList());
            assertThat(table.stream(lines.startingWith(null, 0)).map(Map.Entry::getKey))
                    .containsExactly(new Line(null, 0));
            store.verify();
        }
        assertRefused(() -> lines.startingWith(1), "'item'", "String");
        assertRefused(() -> lines.startingWith("a", (Object) null), "'count'", "int");
        assertRefused(() -> lines.startingWith("a", 1, 2), "too long");
    }

    @ParameterizedTest
    @ValueSource(classes = {Primitives.class, Boxes.class, Others.class, Nested.class})
    <R extends Record> void aTableReturnsRandomKeysAndValuesInOrder(Class<R> type) {
        RandomValues values = new RandomValues(6);
        Map<R, R> model = new TreeMap<>(RandomValues::compare);
        try (Store store = Store.builder().maxMemory(8 << 20).open()) {
            Table<R, R> table = store.table("t", Codecs.record(type), Codecs.record(type));
            for (int i = 0; i < 500; i++) {
                model.put(values.record(type), values.record(type));
            }
            table.putAll(model);
            assertThat(table.stream(Range.all()).flatMap(row -> Stream.of(row.getKey(), row.getValue())))
                    .usingElementComparator(RandomValues::compare)
                    .containsExactlyElementsOf(model.entrySet().stream()
                            .flatMap(row -> Stream.of(row.getKey(), row.getValue()))
                            .toList());
            store.verify();
        }
    }

    @Test
    void aRecordIsAPartOfACompositeKey() {
        record Pair(Line left, Line right) {}
        Codec<Line> lines = Codecs.record(Line.class);
        Codec<Pair> pairs = Codecs.composite(Pair::new, Pair::left, lines, Pair::right, lines);
        RandomValues values = new RandomValues(4);
        List<Pair> sorted = Stream.generate(() -> new Pair(values.record(Line.class), values.record(Line.class)))
                .limit(500)
                .sorted(RandomValues::compare)
                .toList();
        assertThat(sorted.stream()
                        .map(pairs::toBytes)
                        .sorted(Arrays::compareUnsigned)
                        .map(pairs::fromBytes))
                .containsExactlyElementsOf(sorted);
    }

    @Test
    void encodingAllocatesNothing() {
        record Event(long id, String text, Instant at, List<Line> lines, byte[] body, Double weight) {}
        Codec<Event> codec = Codecs.record(Event.class);
        Event event = new Event(1L << 40, "a\0b", Instant.EPOCH, List.of(new Line("c", 1000)), new byte[9], 0.5);
        RowEncoder out = new RowEncoder(new RowBuffer());
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        List<Long> allocated = new ArrayList<>();
        for (int round = 0; round < 5; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 1_000; i++) {
                out.rows().clear();
                out.addValue(codec, event);
            }
            allocated.add(threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(allocated).anyMatch(bytes -> bytes < 1_000);
    }

    @Test
    void whatCannotBeEncodedIsRefusedByName() {
        record Tags(Set<String> tags) {}
        record Counts(int[] counts) {}
        record Box<T>(T content) {}
        record Boxed(Box<String> box) {}
        record Wild(List<? extends Line> lines) {}
        record Tree(List<Tree> children) {}
        assertRefused(() -> Codecs.record(Tags.class), "'tags'", "java.util.Set<java.lang.String>");
        assertRefused(() -> Codecs.record(Counts.class), "'counts'", "int[]");
        assertRefused(() -> Codecs.record(Box.class), "'content'", "type T");
        assertRefused(() -> Codecs.record(Boxed.class), "'box'");
        assertRefused(() -> Codecs.record(Wild.class), "'lines'");
        assertRefused(() -> Codecs.record(Tree.class), "Tree contains itself");
        assertRefused(() -> Codecs.record(Record.class), "not a record");
    }

    @Test
    void decimalsHaveALimit() {
        Codec<Price> prices = Codecs.record(Price.class);
        Price longest = new Price(new BigDecimal("7".repeat(10_000)));
        assertThat(prices.fromBytes(prices.toBytes(longest))).isEqualTo(longest);
        assertRefused(() -> prices.toBytes(new Price(new BigDecimal("7".repeat(10_001)))), "10,001 digits");
        assertRefused(() -> prices.fromBytes(hex("01 02 81 02c68af0bb140000 ff800000007fffffff")), "out of range");
    }

    @Test
    void aConstructorThatRefusesIsNamed() {
        record Positive(String item, int count) {
            Positive {
                if (count < 1) {
                    throw new IllegalStateException("no count");
                }
            }
        }
        assertThat(Codecs.record(Positive.class)
                        .fromBytes(Codecs.record(Line.class).toBytes(new Line("a", 1))))
                .isEqualTo(new Positive("a", 1));
        byte[] bytes = Codecs.record(Line.class).toBytes(new Line("a", 0));
        assertRefused(() -> Codecs.record(Positive.class).fromBytes(bytes), "constructor", "Positive", "no count");
    }

    @Test
    void recordsOfAModuleMustBeReachableAndWithinTheLimits(@TempDir Path directory) throws Exception {
        Path descriptor = Files.writeString(directory.resolve("module-info.java"), "module shop { exports shop; }");
        Path source = Files.writeString(directory.resolve("Shop.java"), """
                package shop;
                public class Shop {
                    record Hidden(int id) {}
                    public record Empty() {}
                    public record Rest(byte... bytes) {}
                    public record Widest(%s) {}
                    public record TooWide(%s) {}
                    public enum Large { %s }
                    public record TooLong(Large large) {}
                }
                """.formatted(
                        names("int c", 250), names("int c", 251), names("A_CONSTANT_WITH_A_LONG_NAME_", 1_000)));
        Path classes = directory.resolve("classes");
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        assertThat(javac.run(
                        System.out, System.err, "-d", classes.toString(), descriptor.toString(), source.toString()))
                .isZero();
        Configuration modules =
                ModuleLayer.boot().configuration().resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("shop"));
        ClassLoader loader =
                ModuleLayer.boot().defineModulesWithOneLoader(modules, null).findLoader("shop");

        Class<? extends Record> hidden = loader.loadClass("shop.Shop$Hidden").asSubclass(Record.class);
        Class<? extends Record> tooWide = loader.loadClass("shop.Shop$TooWide").asSubclass(Record.class);
        Class<? extends Record> tooLong = loader.loadClass("shop.Shop$TooLong").asSubclass(Record.class);
        assertRefused(() -> Codecs.record(hidden), "'opens shop;' to module shop");
        assertRefused(() -> Codecs.record(tooWide), "251 components", "250");
        assertRefused(() -> Codecs.record(tooLong), "the limit is 30,000");
        for (String name : List.of("Empty", "Rest", "Widest")) {
            assertComesBack(loader.loadClass("shop.Shop$" + name).asSubclass(Record.class));
        }
    }

    private static <R extends Record> void assertComesBack(Class<R> type) {
        R record = new RandomValues(5).record(type);
        Codec<R> codec = Codecs.record(type);
        assertThat(codec.fromBytes(codec.toBytes(record)))
                .usingComparator(RandomValues::compare)
                .isEqualTo(record);
    }

    private static String names(String stem, int count) {
        return IntStream.range(0, count).mapToObj(i -> stem + i).collect(Collectors.joining(", "));
    }

    @SuppressWarnings("unchecked")
    private static <R extends Record> void assertBytes(R record, String expected) {
        Codec<R> codec = Codecs.record((Class<R>) record.getClass());
        assertThat(codec.toBytes(record)).inHexadecimal().isEqualTo(hex(expected));
        assertThat(codec.fromBytes(hex(expected)))
                .usingComparator(RandomValues::compare)
                .isEqualTo(record);
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    private static void assertRefused(Runnable call, String... words) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContainingAll(words);
    }
}
