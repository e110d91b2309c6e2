package dev.shardleaf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportCommandTest {
    @TempDir
    Path root;

    @Test
    void namesStayTextAndThePageNeedsNothingElse() throws IOException {
        try (Store store = open()) {
            for (String name :
                    List.of("<script>alert(1)</script>", "\"><img src=x>'%s&", "a" + (char) 0x202e + "b\n")) {
                store.table(name, Codecs.LONG, Codecs.STRING).put(1L, "one");
            }
        }
        Map<Path, String> before = Call.filesOf(root.resolve("<b>"));
        assertThat(Call.of(root, "report --dir @<b> --out @r.html --json").succeeds())
                .contains("\"entries\": 3");

        assertThat(Files.readString(root.resolve("r.html")))
                .contains("&#60;script&#62;alert(1)", "&#34;&#62;&#60;img src=x&#62;&#39;%s&#38;", "a\\u202eb\\u000a")
                .contains(
                        "freshly loaded", "1 data, 2% full", "1 partition of 1 row", "1 page with room for 3,840 bytes")
                .doesNotContain("<script", "<img", "<b>", "href", "url(", "http:", "https:", "NaN");
        assertThat(Call.filesOf(root.resolve("<b>"))).isEqualTo(before);
    }

    @Test
    void anEmptyStoreIsDrawnAndWrongTargetsAreRefused() throws IOException {
        open().close();
        Call.of(root, "report --dir @<b> --out @r.html").succeeds();
        assertThat(root.resolve("r.html")).content(UTF_8).contains("No page is in use", "no tables");

        Files.writeString(root.resolve("in.csv"), "id\n1\n");
        Map<Path, String> before = Call.filesOf(root.resolve("<b>"));
        Call.of(root, "report --dir @<b>").fails(2, "--out");
        Call.of(root, "report --dir @none --out @r.html").fails(2, "not a directory");
        Call.of(root, "report --dir @<b> --out @<b>/r.html").fails(2, "lies in the store's directory");
        Call.of(root, "report --dir @<b> --out @none/r.html").fails(2, "no such file");
        Call.of(root, "rebalance --report @").fails(2, "it is a directory", "another --report");
        Call.of(root, "rebalance --report @x --out @./x").fails(2, "it is the --out file");
        Call.of(root, "rebalance @in.csv --key id --report @in.csv").fails(2, "it is the input file");
        assertThat(Call.filesOf(root.resolve("<b>"))).isEqualTo(before);
    }

    @Test
    void statsShowsPagesAndFill() {
        try (Store store = open()) {
            store.table("t", Codecs.LONG, Codecs.BYTES).put(1L, new byte[6000]);
        }
        assertThat(Call.of(root, "stats --dir @<b>").succeeds()).contains("1 data, 1 fragment, 1 index", "50%");
        assertThat(Call.of(root, "stats --dir @<b> --json").succeeds()).contains("\"FRAGMENT\": 1", "\"fill\": 0.500");
    }

    private Store open() {
        return Store.builder().directory(root.resolve("<b>")).open();
    }
}
