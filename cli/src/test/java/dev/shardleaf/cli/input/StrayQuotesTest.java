package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, a bar stands for the delimiter and a slash for a line break. */
class StrayQuotesTest {
    private static final String HEADER = "id|size|colour/";

    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource(textBlock = """
            1|"Big|red/2|small|blue/3|12"|green/
            1|"Big|red/2|small|blue/
            1|small|blue/2|big|"red/
            1|"Big" one|red/2|"small"|blue
            "1|big|red/2|small|blue/3|tall|green"/4|short/
            1| "Big|red/2|small|blue/3|12"|green/
            """)
    void strayQuotesAreCharacters(String rows) throws IOException {
        String expected = rows.replace("4|short", "4|short|").replaceFirst("/$", "");
        assertThat(new Reader(dir, "in.tsv").joinedRows(tsv(HEADER + rows))).isEqualTo(expected);
        assertThat(new Reader(dir, "").joinedRows((HEADER + rows).replace('/', '\n')))
                .isEqualTo(expected);
    }

    @Test
    void theFirstQuoteMayComeFarIntoTheFile() throws IOException {
        String text = tsv(HEADER + "0|plain|5\" disk/".repeat(6000) + "1|\"Big|red/2|small|blue/3|12\"|green/");
        assertThat(new Reader(dir, "").rows(text)).hasSize(6003).endsWith(List.of("3", "12\"", "green"));
    }

    @Test
    void aQuotedTsvKeepsItsTabsAndLineBreaks() throws IOException {
        String text = tsv(HEADER + "1|\"a|b\"|\"say \"\"hi\"\"\"/2|x|\"c/d|e|f/g|h|i\"/");
        assertThat(new Reader(dir, "").rows(text))
                .containsExactly(List.of("1", "a\tb", "say \"hi\""), List.of("2", "x", "c\nd\te\tf\ng\th\ti"));
        assertThat(new Reader(dir, "").rows(tsv(HEADER + "1|x|\"a/b\"/"))).containsExactly(List.of("1", "x", "a\nb"));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            2, id|size|colour/1|"Big|red/2|12"|blue/
            2, id|size|colour/1|"Big|12"/
            2, id|size|colour/1|"Big|red/2|small/3|12"|green/
            3, id|size|colour/0|"quoted"|x/1|"Big|red/2|small|blue/3|12"|green/
            3, id|size|colour/0|"Big" one|x/1|"two/lines"|red/
            1, id|"size|colour/1|12"|red/
            2, id/"a/b/c"/
            2, id|size|colour/1|big|"cut sh
            2, id|size|colour/1|big|"cut/short/
            """)
    void stopsWhereTheQuotesAreInDoubt(int line, String text) {
        assertThat(new Reader(dir, "in.tsv").refusal(tsv(text).getBytes(UTF_8)))
                .contains("line " + line + ": ", "--no-quotes");
    }

    @Test
    void anOptionSettlesTheDoubt() throws IOException {
        String text = tsv(HEADER + "1|\"Big|red/2|12\"|blue/");
        assertThat(new Reader(dir, "--no-quotes").joinedRows(text)).isEqualTo("1|\"Big|red/2|12\"|blue");
        assertThat(new Reader(dir, "--quotes").rows(text)).containsExactly(List.of("1", "Big\tred\n2\t12", "blue"));
    }

    private static String tsv(String text) {
        return text.replace('|', '\t').replace('/', '\n');
    }
}
