package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
    private static final String MARK = Character.toString(0xFEFF);
    private static final String CLEAN =
            "id,name,note\n007,Zoë €,\"a\nb\"\nNA, x ,\n1e5,3.5\" disk,\"say \"\"hi\"\"\"\n";
    private static final List<List<String>> ROWS = List.of(
            List.of("007", "Zoë €", "a\nb"), List.of("NA", " x ", ""), List.of("1e5", "3.5\" disk", "say \"hi\""));

    @TempDir
    Path dir;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4})
    void agreesWithFastCsvWhereverTheCutsFall(long seed) throws IOException {
        var random = new SplittableRandom(seed);
        char delimiter = ",;\t|".charAt((int) seed % 4);
        List<String> pieces =
                List.of("a", "words", "" + delimiter, "\"", "\n", "\r", "\r\n", " ", "ÿ", "😀", "\0", "#", MARK);
        var text = new StringBuilder("a,id,c".replace(',', delimiter));
        for (int row = 0; row < 400; row++) {
            text.append(List.of("\n", "\r\n", "\r", "\n\n", "\r\r\n").get(random.nextInt(5)));
            for (int column = 0; column < 3; column++) {
                String field = random.ints(random.nextInt(6), 0, pieces.size())
                        .mapToObj(pieces::get)
                        .collect(Collectors.joining("", "", column == 1 ? "k" : ""));
                boolean quote = field.matches("(?s)[\\x00 ]*\".*|.*[,;\t|\r\n].*") || random.nextInt(4) == 0;
                text.append(column == 0 ? "" : delimiter)
                        .append(quote ? '"' + field.replace("\"", "\"\"") + '"' : field);
            }
        }
        Map<Long, List<String>> model =
                CsvReader.builder().fieldSeparator(delimiter).ofCsvRecord(text.toString()).stream()
                        .skip(1)
                        .collect(Collectors.toMap(CsvRecord::getStartingLineNumber, CsvRecord::getFields));
        assertThat(model).hasSize(400);

        for (int blockChars : new int[] {1, 7, 16, 61, 1000, 1 << 16}) {
            assertThat(new Reader(dir, "").rowsByLine(text.toString().getBytes(UTF_8), 1 + blockChars % 3, blockChars))
                    .isEqualTo(model);
        }
    }

    static Stream<Arguments> variants() {
        String body = CLEAN.substring(CLEAN.indexOf('\n') + 1);
        return Stream.of(
                arguments("", CLEAN.strip()),
                arguments("", MARK + CLEAN),
                arguments("", CLEAN.replace(',', ';')),
                arguments("--key 1", CLEAN.replace(',', '|')),
                arguments("in.tsv --key 1", CLEAN.replace(',', '\t')),
                arguments("in.tsv", CLEAN),
                arguments("--delimiter :", CLEAN.replace(',', ':')),
                arguments("--no-header --key 1", body.replace(',', ';')),
                arguments("", "\n  \n,,\n" + CLEAN.replace("\nNA", "\n\n \t\n,,\n,\nNA") + ",,\n\n"),
                arguments("", "sep=:\r\n" + CLEAN.replace(',', ':')),
                arguments("--no-header --key 1", MARK + "\"sep=;\"\n" + body.replace(',', ';')),
                arguments("", "\"Sales\" of 2024\n" + CLEAN),
                arguments("", "Sales, all;;\nExported;today;\n" + CLEAN.replace(',', ';')),
                arguments("", "\"Sales of 2024\n" + CLEAN),
                arguments("", "ID\n" + CLEAN),
                arguments("--key name", "# columns: id,name,note\n" + CLEAN),
                arguments("--key name", "#" + CLEAN),
                arguments("--key 1", "# a comment, here\n// more\n" + CLEAN),
                arguments("--key 1", "Sales,,\n,,\n" + CLEAN),
                arguments("--key 1", ",name,note\n" + body),
                arguments("--key 1 --skip-lines 0", "id,,\n" + body),
                arguments("--skip-lines 2", "\"one\r\nid,b,c\r" + CLEAN),
                arguments("--key 1", CLEAN.replace("note\n", "note\n\n")),
                arguments("", "Shop,Town,Year\n\n" + CLEAN),
                arguments("", " ID ,name,note\n" + body));
    }

    @ParameterizedTest
    @MethodSource("variants")
    void readsAVariantAsTheCleanFile(String options, String text) throws IOException {
        assertThat(new Reader(dir, options).rows(text)).isEqualTo(ROWS);
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-16, '', ''",
        "x-UTF-16LE-BOM, '', ''",
        "X-UTF-32LE-BOM, '', ''",
        "X-UTF-32BE-BOM, '', ''",
        "UTF-16LE, --encoding utf-16le, line 1: the line has zero bytes",
        "UTF-16BE, --encoding utf-16be, line 1: the line has zero bytes",
        "windows-1252, --encoding windows-1252, line 2: the text is not valid UTF-8"
    })
    void readsAnEncodingThatIsMarkedOrNamed(String encoding, String option, String refusal) throws IOException {
        byte[] content = CLEAN.getBytes(Charset.forName(encoding));
        assertThat(new Reader(dir, option).rows(content)).isEqualTo(ROWS);
        assertThat(new Reader(dir, option).rows(gzip(content))).isEqualTo(ROWS);
        if (!option.isEmpty()) {
            assertThat(new Reader(dir, "").refusal(content)).contains(refusal, "--encoding");
        }
    }

    static Stream<Arguments> looseRows() {
        return Stream.of(
                arguments("", "id,a\n1,x,\n2,,\n3,z, ,", "1|x/2|/3|z"),
                arguments("--key 1", "id;a\r\n1;x;\r\n2;y;\r\n", "1|x/2|y"),
                arguments("", "id,a,\n1,x,\n2,y\n3,z,kept\n", "1|x|/2|y|/3|z|kept"),
                arguments("", "id,a,b\n1,x\n2\n3,y,z", "1|x|/2||/3|y|z"),
                arguments("", "id,a,b\n1,x\n  ", "1|x|"),
                arguments("in.tsv --key 1", "id\ta\tb\n1\tx\n2\ty\n", "1|x|/2|y|"),
                arguments("--no-header --key 1", "1,x\n2,y,z\n3,v,w\n", "1|x|/2|y|z/3|v|w"),
                arguments("", "id,a,b\n1, \"x,y\", z\n2,  \"v\n\"\"w\" ,\" u \"\n", "1|x,y| z/2|v\n\"w| u "),
                arguments("--key a", "\"id\"; \"a\"\n \"1\"; \"x;y\"\n", "1|x;y"),
                arguments("", "id,a\n1,\"x\" \n", "1|x"),
                arguments("", "id,a\n1,\"x\"\n2, \"Heavy\" hinge\n3, \"y\n", "1|x/2| \"Heavy\" hinge/3| \"y"),
                arguments("", "id,a\n1,\"Main St\nReno, NV\"\n", "1|Main St\nReno, NV"));
    }

    @ParameterizedTest
    @MethodSource("looseRows")
    void readsRowsAsPeopleWriteThem(String options, String text, String rows) throws IOException {
        assertThat(new Reader(dir, options).joinedRows(text)).isEqualTo(rows);
    }

    @Test
    void keepsASingleColumnWhole() throws IOException {
        assertThat(new Reader(dir, "").rows("id\na;b\n\" \"\n#c|d\n"))
                .containsExactly(List.of("a;b"), List.of(" "), List.of("#c|d"));
        assertThat(new Reader(dir, "in.tsv").rows("id\nKing, Ada\n")).containsExactly(List.of("King, Ada"));
        assertThat(new Reader(dir, "--no-quotes").rows("id\n\"a\" b\n\"c\n"))
                .containsExactly(List.of("\"a\" b"), List.of("\"c"));
    }

    @Test
    void isNotMisledByTheKeysNameInTheData() throws IOException {
        for (String ending : List.of("\n", "\r\r\n", ",\n")) {
            assertThat(new Reader(dir, "").rows("id,state\n1,NV\n2,ID\n3,UT\n".replace("\n", ending)))
                    .hasSize(3);
        }
    }

    @Test
    void isNotMisledByDelimitersInTheData() throws IOException {
        assertThat(new Reader(dir, "--key 1").rows("id;price\n1;2,5\n2;3,5\n").get(0))
                .containsExactly("1", "2,5");
        assertThat(new Reader(dir, "--key 1 --no-header")
                        .rows("1,\"a;b\"\n2,\"c;d\"\n")
                        .get(0))
                .containsExactly("1", "a;b");
    }

    @ParameterizedTest
    @CsvSource({"id, 1", "ID, 0", "name, 2", "1, 3", "2, 1"})
    void findsTheKeyByExactNameThenLooseNameThenNumber(String key, int index) throws IOException {
        try (InputFile file = new Reader(dir, "--key " + key).open("ID,id, Name ,1\n".getBytes(UTF_8))) {
            assertThat(file.layout().keyIndex()).isEqualTo(index);
        }
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                arguments("is empty: it has no line", "", "\n\n"),
                arguments(
                        "line 2: there is no column \"id\". Give --key a number from 1 to 2, or one of \"a\", \"b\"",
                        "",
                        "Title\na;b\n1;2"),
                arguments("line 1: columns 1 and 3 are both named \"id\"", "", "id,a,id\n"),
                arguments("Give --delimiter ',' or --delimiter ';'.", "--key 1 --no-header", "1;2,5\n2;3,5\n"),
                arguments("Give --delimiter tab or --delimiter ','.", "in.tsv --key 1 --no-header", "King, Ada\n"),
                arguments(
                        "line 1: \"Sales\" may start the header, or be a title above it. Give --skip-lines 1",
                        "--key 1",
                        "Sales\nid;a\n1;x\n"),
                arguments("--skip-lines 0 if it is this line", "--key 1", "#id,a\n1,x\n"),
                arguments("--skip-lines 1 if the header is on line 2", "--key 1", "Who,,What,\nid,a,b,c\n1,x,y,z\n"),
                arguments("--skip-lines 2 if the header is on line 3", "", "code,kind\n1,x\n2,id\n3,y\n"),
                arguments("--skip-lines 2 if the header is on line 3", "", "town,state\n\nBoise,ID\n\nReno,NV\n"),
                arguments("--skip-lines 2 if the header is on line 3", "", "ID,77\n\nid,a\n1,x\n"),
                arguments("line 2: \"ID\" may start the header", "", "Bank,B,\nID,77,\nid,a,b\n1,x,y\n"),
                arguments("--skip-lines 2 if the header is on line 3", "--key 1", "Sales, all\n\nid,a\n1,x\n"),
                arguments("--skip-lines 2 if the header is on line 3", "--key 1", "Sales\n\nid\n1\n"),
                arguments("--skip-lines 0 if it is this line", "--key 1", "#,a,\nk,x,\nl,y,\n"),
                arguments(
                        "line 1: \"1\" looks more like a key than a column's name. Give --no-header if",
                        "--key 1",
                        "1\n2\n"),
                arguments(
                        "--no-header --skip-lines 1 if this line is a row",
                        "--key 2",
                        "# x\na,2024-01-31\nb,2024-02-01\n"),
                arguments("line 1: the row has more than 16,384 fields", "", "id" + ",".repeat(16_384)),
                arguments(
                        "line 4: the row has 3 fields, but the table has only 2",
                        "",
                        "id,a\n1,\"x\ny\"\n2,x,y\n3\n,z\n"),
                arguments("line 2: the row has 4 fields, but the table has only 2", "", "id,a\n1,x,,y\n"),
                arguments("line 3: the last row has 1 of 2 fields and no line end", "", "id,a\r\n1,x\r\n2"),
                arguments("line 2: the last row has 2 of 3 fields and no line end", "", "id,a,b\n1,\"x\ny\""),
                arguments("line 3: \"Total of 1 row\" may be a note", "", "id,a\n1,x\nTotal of 1 row\n"),
                arguments("line 2: \"#note\" may be a note", "", "id,a,b\n#note, more\n1,x,y\n"),
                arguments("line 3: \"```\" may be a note", "", "id,a\n1,x\n```\n"),
                arguments("line 3: \"2;y\" may be a note", "", "id,a\n1,x\n2;y\n"),
                arguments("line 2: the key, in column \"id\", is empty", "", "a,id\nx\n"),
                arguments("--skip-lines 1 if the header is on line 2", "--key 1", "Sales, all, 2024\nid,a\n1,x\n"),
                arguments("line 2: a quote is opened and never closed", "", "id,a\n1, \"cut sh"),
                arguments("line 2: a quote is opened and never closed", "", "id,a\n1,\"x\n2,y\n"),
                arguments("line 2: text follows a closing quote", "", "id,a\n1,\"x\"y\n2,\"\n"),
                arguments("line 3: the key, in column \"id\", is empty", "", "id,a\n1,x\n\"\",y\n"),
                arguments(
                        "line 2: the key has 1,026 bytes, and the limit is 1,024",
                        "",
                        "id,a\n" + "é".repeat(513) + ",x"),
                arguments("--columns is for JSON Lines", "--columns id", "id\n"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("faults")
    void namesTheLineAndTheCure(String message, String options, String text) {
        assertThat(new Reader(dir, options).refusal(text.getBytes(UTF_8))).contains(message);
    }

    @ParameterizedTest
    @CsvSource({"'k,café', ''", "'k,cut short Ã', ''", "'k,\u0081', --encoding windows-1252"})
    void reportsTheFirstOfManyFaultsFarIntoTheFile(String line, String options) {
        String text = "id,a\n" + "1,x\n".repeat(20_000) + line + "\nragged".repeat(100);
        assertThat(new Reader(dir, options).refusal(text.getBytes(ISO_8859_1), 4, 64))
                .contains("line 20002: the text is not valid");
    }

    @Test
    void takesARowAtTheLimitAndNoMore() throws IOException {
        var reader = new Reader(dir, "");
        String atLimit = "id,a\n1,x\n2," + "x".repeat(KeyValue.MAX_VALUE_BYTES);
        assertThat(reader.rowsByLine(atLimit.getBytes(UTF_8), 2, 1 << 16)
                        .get(3L)
                        .get(1)
                        .length())
                .isEqualTo(KeyValue.MAX_VALUE_BYTES);
        assertThat(reader.refusal((atLimit + "x").getBytes(UTF_8), 2, 1 << 16))
                .contains("line 3: the row is larger than 16 MiB");
        assertThat(reader.refusal(
                        ("id,a\n\n1,\"" + "x".repeat(3 * KeyValue.MAX_VALUE_BYTES)).getBytes(UTF_8), 2, 1 << 16))
                .contains("line 3: the row is larger than 16 MiB");
    }

    @Test
    void readsEveryGzipMemberAndNoticesACutOne() throws IOException {
        var joined = new ByteArrayOutputStream();
        joined.write(gzip(CLEAN.substring(0, 20).getBytes(UTF_8)));
        joined.write(gzip(CLEAN.substring(20).getBytes(UTF_8)));
        assertThat(new Reader(dir, "").rows(joined.toByteArray())).isEqualTo(ROWS);
        assertThat(new Reader(dir, "").refusal(Arrays.copyOf(joined.toByteArray(), joined.size() - 4)))
                .contains("line 6: the rest cannot be read: it ends too early");
    }

    @Test
    void noticesAGzipFileThatIsCutOrDamagedBetweenItsMembers() throws IOException {
        byte[] first = gzip("id\n1\n".getBytes(UTF_8));
        byte[] second = gzip("2\n".getBytes(UTF_8));
        byte[] joined = ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
        var reader = new Reader(dir, "");
        for (int length = first.length + 1; length < joined.length; length++) {
            assertThat(reader.refusal(Arrays.copyOf(joined, length))).contains("the rest cannot be read");
        }
        joined[first.length] = 0;
        assertThat(reader.refusal(joined)).contains("line 3: the rest cannot be read");
    }

    @Test
    void unzipsMembersWhereverAPipeBreaksThem() throws IOException {
        var joined = new ByteArrayOutputStream();
        for (String member : List.of("id\n", "", CLEAN, "")) {
            joined.write(gzip(member.getBytes(UTF_8)));
        }
        for (int piece = 1; piece <= joined.size(); piece++) {
            int most = piece;
            var pipe = new ByteArrayInputStream(joined.toByteArray()) {
                @Override
                public synchronized int read(byte[] target, int offset, int length) {
                    return super.read(target, offset, Math.min(length, most));
                }
            };
            try (var text = new Gunzip(pipe)) {
                assertThat(text.readAllBytes()).asString(UTF_8).isEqualTo("id\n" + CLEAN);
                assertThat(text.read()).isEqualTo(-1);
            }
        }
    }

    @Test
    void conformsToATableWithTheSameColumns() throws IOException {
        var table = new Layout(List.of("Name", "id", "note"), true, 1, Layout.KeyType.TEXT);
        for (String[] file : new String[][] {
            {"", "note, name,ID\nn,Ada,1"}, {"", "name,id,note,\nAda,1,n,"}, {"--no-header --key 2", "Ada,1,n"}
        }) {
            try (InputFile input = new Reader(dir, file[0]).open(file[1].getBytes(UTF_8))) {
                input.conformTo(table, "t");
                assertThat(Reader.rowsByLine(input, 1, 64).values()).containsExactly(List.of("Ada", "1", "n"));
            }
        }
        for (String[] file : new String[][] {{"", "name,id"}, {"", "name,id,town"}, {"--key note", "name,id,note"}}) {
            try (InputFile input = new Reader(dir, file[0]).open(file[1].getBytes(UTF_8))) {
                assertThatThrownBy(() -> input.conformTo(table, "t"))
                        .hasMessageContaining(
                                "Table \"t\" has the columns \"Name\", \"id\", \"note\" with the key \"id\", but");
            }
        }
    }

    private static byte[] gzip(byte[] content) throws IOException {
        var zipped = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(zipped)) {
            out.write(content);
        }
        return zipped.toByteArray();
    }
}
