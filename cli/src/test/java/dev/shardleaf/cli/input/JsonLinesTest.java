package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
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
import org.junit.jupiter.params.provider.ValueSource;

class JsonLinesTest {
    private static final ObjectMapper JACKSON = new ObjectMapper();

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
    void keepsWhatPythonWritesForNumbersThatAreNotFinite() throws IOException {
        String text = """
                {"id": NaN, "a": Infinity}
                {"id": -Infinity, "a": [NaN, {"b": -Infinity}]}
                {"id": -0, "a":{}}
                """;
        assertThat(new Reader(dir, "").joinedRows(text))
                .isEqualTo("NaN|Infinity/-Infinity|[NaN, {\"b\": -Infinity}]/-0|{}");
    }

    @Test
    void takesValuesPastJacksonsOwnLimits() throws IOException {
        String number = "9".repeat(5000);
        String nested = "[".repeat(256) + "]".repeat(256);
        assertThat(new Reader(dir, "").rows("{\"id\": 1, \"a\": " + number + ", \"b\": " + nested + "}"))
                .containsExactly(List.of("1", number, nested));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"a\": \"é\"", "\"a\": [\"é\"]", "\"é\": 1"})
    void refusesBytesThatAreNotInTheEncoding(String member) {
        assertThat(new Reader(dir, "").refusal(("{\"id\": 1}\n{\"id\": 2, " + member + "}").getBytes(ISO_8859_1)))
                .contains("line 2: the text is not valid UTF-8");
    }

    @Test
    void refusesAnObjectOverSeveralLinesOrCutShort() {
        assertThat(new Reader(dir, "").refusal("{\"id\": 1}\r{\"id\":\r2}\r".getBytes(UTF_8)))
                .contains("line 2: the line ends before its object does");
        assertThat(new Reader(dir, "").refusal("{\"id\": 1}\r\n{\"id\": 2".getBytes(UTF_8)))
                .contains("line 2: this is not one whole JSON object");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [{"id": 2}]               | this is a JSON array
            id                        | this is not a JSON object
            {"id": 2                  | the line ends before its object does
            {"id": 2},                | text follows the object
            {"id": 2} {"id": 3}       | text follows the object
            {"id": None}              | Unrecognized token 'None'
            {"id": "\\x"}             | Unrecognized character escape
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
}
