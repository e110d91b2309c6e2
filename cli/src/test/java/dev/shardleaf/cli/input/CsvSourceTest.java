package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.data.Row;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvSourceTest {
    private static final CsvOptions BY_ID = new CsvOptions("id", true, null);
    private static final String BYTE_ORDER_MARK = Character.toString(0xFEFF);

    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void takesAnyLineEndingAByteOrderMarkAndEmptyLines(String end) throws IOException {
        String text = BYTE_ORDER_MARK + "\"id\",name" + end + "007, Zoë " + end + end + "7,\"a" + end + "b\"";

        assertThat(read(text, BY_ID)).containsExactly(List.of("007", " Zoë "), List.of("7", "a" + end + "b"));
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void readsBackRandomFields(long seed) throws IOException {
        var random = new SplittableRandom(seed);
        List<String> pieces = List.of("a", ",", "\"", "\n", "\r", " ", "ÿ", "語", "😀", "\0", "#", BYTE_ORDER_MARK);
        int keyIndex = random.nextInt(4);
        var model = new ArrayList<List<String>>();
        var text = new StringBuilder("a,b,c,d\n");
        for (int row = 0; row < 5000; row++) {
            var fields = new ArrayList<String>();
            for (int column = 0; column < 4; column++) {
                fields.add(random.ints(random.nextInt(12), 0, pieces.size())
                        .mapToObj(pieces::get)
                        .collect(Collectors.joining("", column == keyIndex ? row + ":" : "", "")));
            }
            model.add(fields);
            text.append(fields.stream()
                    .map(field -> field.replace("\"", "\"\""))
                    .collect(Collectors.joining("\",\"", "\"", "\"\n")));
        }

        assertThat(read(text.toString(), new CsvOptions(Integer.toString(keyIndex + 1), true, null)))
                .isEqualTo(model);
    }

    @Test
    void findsTheKeyByExactNameThenLooseNameThenNumber() throws IOException {
        Path file = Files.writeString(dir.resolve("in.csv"), "ID,id, Name ,1\n");

        assertThat(Stream.of("id", "ID", "name", "1", "2").map(key -> keyIndex(file, key)))
                .containsExactly(1, 0, 2, 3, 1);
    }

    @Test
    void takesTheFirstLineAsDataWithoutAHeader() throws IOException {
        assertThat(read("x\ny\n", new CsvOptions("1", false, null))).containsExactly(List.of("x"), List.of("y"));
    }

    @Test
    void skipsRowsThatHoldNothing() throws IOException {
        assertThat(read("id,a\n,\n  \n1,\n,,,\n", BY_ID)).containsExactly(List.of("1", ""));
        assertThat(read("id\n \n", BY_ID)).containsExactly(List.of(" "));
    }

    @Test
    void takesAnotherDelimiter() throws IOException {
        assertThat(read("id;n\n1;2,5\n", new CsvOptions("id", true, ';'))).containsExactly(List.of("1", "2,5"));
    }

    @Test
    void takesARowAtTheLimit() throws IOException {
        String field = "x".repeat(Row.MAX_VALUE_BYTES);

        assertThat(read("id,a\n1," + field, BY_ID).get(0).get(1).length()).isEqualTo(field.length());
    }

    static Stream<Arguments> faults() {
        String large = "x".repeat(Row.MAX_VALUE_BYTES + 1);
        return Stream.of(
                arguments("is empty: it has no line", "\n\n"),
                arguments(
                        "line 1: there is no column \"id\". Give --key a number from 1 to 2, or one of \"a\", \"b\"",
                        "a,b"),
                arguments("line 1: columns 1 and 3 are both named \"id\"", "id,a,id\n"),
                arguments("line 1: the fields seem to be separated by ';'", "id;a\n1;2\n"),
                arguments("line 1: the fields seem to be separated by tab", "id\ta\n"),
                arguments("line 1: \"sep=\" looks like a line above the header", "sep=,\nid,a\n"),
                arguments("line 1: \"Sales\" looks like a line above the header", "Sales,,\nid,a,b\n"),
                arguments("line 1: the row has more than 16,384 fields", "id" + ",".repeat(16_384)),
                arguments("line 4: the row has 3 fields, but line 1 has 2", "id,a\n1,\"x\ny\"\n2,x,y\n"),
                arguments("line 3: the row has 1 field, but line 1 has 2", "id,a\r\n1,x\r\n2\r\n"),
                arguments("line 2: a quote is opened and never closed", "id,a\n1,\"x\n2,y\n"),
                arguments("line 2: text follows a closing quote", "id,a\n1,\"x\"y\n"),
                arguments("line 3: the key, in column \"id\", is empty", "id,a\n1,x\n\"\",y\n"),
                arguments("line 2: the key has 6,000 bytes, and the limit is", "id,a\n" + "é".repeat(3000) + ",x"),
                arguments("line 2: the row is larger than 16 MiB", "id,a\n1," + large),
                arguments("line 3: the row is larger than 16 MiB", "id,a\n\n1,\"" + large.repeat(3)),
                arguments("line 5: the key \"k\\u001b\" is also on line 2", "id,a\nk\033,x\nj,y\n\nk\033,x\n"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("faults")
    void namesTheLineOfAFault(String message, String text) {
        assertRefused(text.getBytes(UTF_8), message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"é,x\n1,y\n", "k,café\n", "k,cut short Ã"})
    void namesTheLineOfABadByteFarIntoTheFile(String tail) {
        String text = "id,a\n" + numberedRows(20_000) + tail;

        assertRefused(text.getBytes(ISO_8859_1), "line 20002: the text is not valid UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-16BE"})
    void refusesUtf16(String charset) {
        assertRefused("id,a\n1,x\n".getBytes(Charset.forName(charset)), "line 1: the text is not valid UTF-8");
    }

    @Test
    void namesTheCureWhenTheKeysAloneDoNotFit() {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> read("id,a\n" + numberedRows(300_000), BY_ID))
                .withMessageContaining("does not fit in 2 MiB")
                .withMessageContaining("--max-memory");
    }

    private void assertRefused(byte[] content, String message) {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> read(content, BY_ID))
                .withMessageContaining("in.csv")
                .withMessageContaining(message)
                .returns(2, CommandException::exitStatus);
    }

    private static String numberedRows(int count) {
        return IntStream.range(0, count).mapToObj(i -> i + ",x\n").collect(Collectors.joining());
    }

    private static int keyIndex(Path file, String key) {
        try (var source = open(file, new CsvOptions(key, true, null))) {
            return source.layout().keyIndex();
        }
    }

    private List<List<String>> read(String text, CsvOptions options) throws IOException {
        return read(text.getBytes(UTF_8), options);
    }

    private List<List<String>> read(byte[] content, CsvOptions options) throws IOException {
        var rows = new ArrayList<List<String>>();
        try (var source = open(Files.write(dir.resolve("in.csv"), content), options)) {
            for (Row row = source.next(); row != null; row = source.next()) {
                rows.add(source.layout().decode(row));
            }
        }
        return rows;
    }

    private static CsvSource open(Path file, CsvOptions options) {
        return new CsvSource(file, options, 2 << 20);
    }
}
