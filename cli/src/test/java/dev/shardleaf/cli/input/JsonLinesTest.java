package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonLinesTest {
    private static final ObjectMapper JACKSON =
            new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    @TempDir
    Path dir;

    @Test
    void keepsEachValuesText() throws IOException {
        String text = """
                // exported today
                {"ID": 7, "n": 1.50e+3, "more": {"a": [true, "\\u00e9\\"", {}]}}\r

                 { "more" : null , "\\u0049D" : "007", "late": "\\ud83d\\ude00\\/\\u20ac\\u00e9\\n" }""";
        assertThat(new Reader(dir, "").rows(text))
                .containsExactly(
                        List.of("7", "1.50e+3", "{\"a\": [true, \"\\u00e9\\\"\", {}]}", ""),
                        List.of("007", "", "", "😀/€é\n"));
    }

    @Test
    void readsWhatJacksonWrites() throws IOException {
        var random = new Random(1);
        List<String> pieces = List.of("a", "\"", "\\", "\n", "\r", "\t", "\0", "ÿ", "語", "😀", "{");
        var model = new ArrayList<List<String>>();
        var text = new StringBuilder();
        for (int row = 0; row < 500; row++) {
            String field = random.ints(random.nextInt(8), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            model.add(List.of(row + field, field));
            var writer = row % 2 == 0 ? JACKSON.writer() : JACKSON.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);
            text.append(writer.writeValueAsString(Map.of("id", row + field, "é", field)))
                    .append('\n');
        }
        assertThat(new Reader(dir, "--columns id,é").rows(text.toString())).isEqualTo(model);
    }

    @Test
    void acceptsExactlyTheValuesThatJacksonDoes() {
        var random = new Random(2);
        String[] pieces = "[ ] [ ] { } \"a\": , \"b\" 0 12 - . e + null true \\ \" \t".split(" ", -1);
        int valid = 0;
        for (int i = 0; i < 5000; i++) {
            String value = random.ints(1 + random.nextInt(5), 0, pieces.length)
                    .mapToObj(n -> pieces[n])
                    .collect(Collectors.joining());
            String line = "{\"id\":[" + value + "]}";
            var parser = new JsonParser(List.of(), true);
            parser.start(Block.of(line.getBytes(UTF_8), 1));
            boolean accepted = !(catchThrowable(parser::next) instanceof Fault);
            assertThat(accepted)
                    .as(line)
                    .isEqualTo(!(catchThrowable(() -> JACKSON.readTree(line)) instanceof JacksonException));
            valid += accepted ? 1 : 0;
        }
        assertThat(valid).isGreaterThan(200);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [{"id": 2}]               | this is a JSON array
            id                        | this is not a JSON object
            {"id": 2                  | the line ends before '}'
            {"id": 2},                | a line break is missing before ","
            {"id": NaN}               | a value is missing before "NaN}"
            {"id": "\\x"}             | a known escape is missing
            {"id": "\\ud83d"}         | half a surrogate pair
            {"id": 2, "id": 3}        | the object has "id" twice
            {"id": null}              | the key, in column "id", is empty
            {}                        | the key, in column "id", is empty
            """)
    void namesTheLineOfAFault(String line, String message) {
        assertThat(new Reader(dir, "").refusal(("{\"id\": 1}\n" + line + "\n{").getBytes(UTF_8)))
                .contains("line 2: ", message);
    }

    @Test
    void refusesEndlessNesting() {
        assertThat(new Reader(dir, "").refusal(("{\"id\":" + "[".repeat(100_000)).getBytes(UTF_8)))
                .contains("nested more than 256 deep");
    }

    @Test
    void aMemberThatComesLateMustBeNamed() throws IOException {
        byte[] content = ("{\"id\": 1}\n".repeat(7000) + "{\"id\": 2, \"late\": 3}").getBytes(UTF_8);
        assertThat(new Reader(dir, "").refusal(content)).contains("line 7001: the member \"late\"", "--columns");
        assertThat(new Reader(dir, "--columns late,id").rows(content)).endsWith(List.of("3", "2"));
    }

    @Test
    void aKeyInBracesIsNotJson() throws IOException {
        assertThat(new Reader(dir, "--no-header --key 1").rows("{0A-1B},x\n")).containsExactly(List.of("{0A-1B}", "x"));
    }

    @Test
    void aParserKeepsNoEarlierBlock() {
        var parser = new JsonParser(List.of("a", "b"), false);
        Block block = Block.of("{\"b\": 1, \"a\": 2}".getBytes(UTF_8), 1);
        var bytes = new WeakReference<>(block.bytes);
        parser.start(block);
        assertThat(parser.next()).isTrue();
        block = new Block(0);
        parser.start(block);
        System.gc();
        assertThat(bytes.get()).isNull();
        assertThat(parser.next()).isFalse();
    }
}
