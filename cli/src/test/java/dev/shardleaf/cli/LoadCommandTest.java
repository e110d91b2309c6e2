package dev.shardleaf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoadCommandTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path dir;

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void loadsAFileAndSaysWhatItAssumed(IndexKind index) throws IOException {
        assertThat(load("Title\nid;a\n007;x\n7;y\n7;z\n", "--index", index.name(), "--on-duplicate", "last", "--json"))
                .isZero();

        JsonNode result = result();
        assertThat(Stream.of("rows", "added", "dropped", "entries")
                        .map(key -> result.get(key).asInt()))
                .containsExactly(3, 2, 1, 2);
        assertThat(result.get("seconds").asDouble()).isPositive();
        assertThat(result.get("usedBytes").asLong()).isPositive();
        assertThat(err.toString()).contains("in.csv (delimiter ';', header on line 2)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "4"})
    void namesBothLinesOfTheFirstRepeat(String threads) throws IOException {
        String text = "id,a\nk\033,\"x\ny\"\n" + numberedRows(0, 60_000) + "k\033,\n" + numberedRows(0, 10);
        assertThat(load(text, "--threads", threads)).isEqualTo(2);
        assertThat(err.toString())
                .contains("in.csv, line 60004: the key \"k\\u001b\" is also on line 2.", "--on-duplicate");
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void namesTheCureWhenTheRowsDoNotFit() throws IOException {
        assertThat(load("id,a\n" + numberedRows(0, 100_000), "--max-memory", "1m"))
                .isEqualTo(1);
        assertThat(err.toString()).contains("does not fit in 1 MiB", "--max-memory");
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void addsToADirectoryAllOrNothing(IndexKind index) throws IOException {
        String store = dir.resolve("store").toString();
        assertThat(load("id,a\n1,x\n1,y\n", "--dir", store)).isEqualTo(2);
        assertThat(load("id,other\n", "--dir", store)).isZero();
        assertThat(load("id,a\n1,one\n2,two\n", "--dir", store, "--index", index.name()))
                .isZero();

        assertThat(load("id,a\n3,x\n2,x\n", "--dir", store)).isEqualTo(2);
        assertThat(err.toString()).contains("line 3: the key \"2\" is already in table \"rows\"");
        assertThat(load("id,a\n3,x\n4", "--dir", store)).isEqualTo(2);
        assertThat(load("id,b\n3,x\n", "--dir", store)).isEqualTo(2);
        assertThat(err.toString()).contains("has the columns \"id\", \"a\"", "another --table");
        assertThat(load("id,a\n3,x\n", "--dir", store, "--partitions", "3")).isEqualTo(2);
        assertThat(err.toString()).contains("was made with --partitions");

        assertThat(load("A;ID\nkept;1\nthree;3\n", "--dir", store, "--on-duplicate", "first"))
                .isZero();
        assertThat(load("{\"id\": 2}", "--dir", store, "--on-duplicate", "last", "--json"))
                .isZero();
        assertThat(Stream.of("replaced", "entries").map(result()::get).map(JsonNode::asInt))
                .containsExactly(1, 3);
        assertThat(run("export", "--dir", store)).isZero();
        assertThat(out.toString().lines()).containsExactlyInAnyOrder("id,a", "1,one", "2,", "3,three");
    }

    @Test
    void anEmptyTableKeepsItsOptionsThroughAFailedLoadAndOneThatFitsIt() throws IOException {
        String store = dir.resolve("store").toString();
        assertThat(load("id,a\n", "--dir", store, "--index", "hash", "--partitions", "3"))
                .isZero();
        assertThat(load("id,other\n1,x\n1,y\n", "--dir", store)).isEqualTo(2);
        assertThat(load("id,a\n1,x\n", "--dir", store)).isZero();

        assertThat(run("stats", "--dir", store, "--json")).isZero();
        assertThat(out.toString()).contains("\"index\": \"hash\", \"partitions\": 3,");
    }

    @Test
    void anEmptyTableWithOptionsThatALoadCannotGiveIsNeverCreatedAnew() throws IOException {
        Path store = dir.resolve("store");
        assertThat(load("id,a\n", "--dir", store.toString())).isZero();
        TableOptions options;
        try (Store opened = Store.builder().directory(store).open()) {
            options =
                    opened.table("rows", Codecs.STRING, Codecs.BYTES).options().timeToLive(Duration.ofDays(1));
            opened.table("cache", Codecs.STRING, Codecs.BYTES, options);
        }

        assertThat(load("id,b\n1,x\n", "--dir", store.toString(), "--table", "cache"))
                .isEqualTo(2);
        assertThat(load("a,id\nx,1\n", "--dir", store.toString(), "--table", "cache"))
                .isZero();

        try (Store opened = Store.builder().directory(store).open()) {
            assertThat(opened.table("cache", Codecs.STRING, Codecs.BYTES).options())
                    .isEqualTo(options);
        }
    }

    @Test
    void columnsWithBlankOrRepeatedNamesComeBackAsJson() throws IOException {
        String store = dir.resolve("store").toString();
        assertThat(load("id,a,,a,a_4,,\r\n1,x,,y,z,,\r\n2,,note,,,,\r\n", "--dir", store))
                .isZero();

        assertThat(run("export", "--dir", store, "--format", "jsonl")).isZero();
        assertThat(out.toString()).isEqualTo("""
                {"id":"1","a":"x","a_4_4":"y","a_4":"z"}
                {"id":"2","a":"","column_3":"note","a_4_4":"","a_4":""}
                """);
        assertThat(run("export", "--dir", store, "--json")).isZero();
        JsonNode exported = result().get("rows").get(1);
        assertThat(run("get", "2", "--dir", store, "--json")).isZero();
        assertThat(result().get("row")).isEqualTo(exported).hasSize(5);
        assertThat(run("export", "--dir", store)).isZero();
        assertThat(out.toString()).isEqualTo("id,a,,a,a_4,,\n1,x,,y,z,,\n2,,note,,,,\n");
    }

    @Test
    void namesAPartitionThatTheStoreDoesNotOwn() throws IOException {
        Path store = dir.resolve("store");
        assertThat(load("id\n1\n", "--dir", store.toString(), "--partitions", "1"))
                .isZero();
        try (Store opened = Store.builder().directory(store).open()) {
            opened.table("rows", Codecs.STRING, Codecs.BYTES).partition(0).drop();
        }
        assertThat(load("id\n2\n", "--dir", store.toString())).isEqualTo(1);
        assertThat(err.toString()).contains("shardleaf: Partition 0 of table \"rows\" is EVICTED here");
    }

    @Test
    void namesTheLineOfAKeyThatIsTooLongForSmallPages() throws IOException {
        Path store = dir.resolve("store");
        Store.builder().directory(store).pageSize(512).open().close();
        assertThat(load("id\n1\n" + "k".repeat(200), "--dir", store.toString())).isEqualTo(2);
        assertThat(err.toString()).contains("in.csv, line 3: ", "128");
    }

    /** The first row is read before the others, to find the columns. */
    @ParameterizedTest
    @ValueSource(ints = {0, 10_000})
    void saysWhenARowIsTooLongForTheHeap(int shortRows) throws IOException, InterruptedException {
        Path file = Files.writeString(
                dir.resolve("in.csv"), "short,row\n".repeat(shortRows) + "long," + "x".repeat(15 << 20));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var command = new ProcessBuilder(java, "-Xmx32m", "-cp", System.getProperty("java.class.path"));
        command.command().addAll(List.of(Main.class.getName(), "load", file.toString(), "--no-header", "--key", "1"));
        Process load = command.redirectErrorStream(true).start();

        assertThat(load.getInputStream()).asString(UTF_8).contains("heap is too small", "-Xmx");
        assertThat(load.waitFor()).isEqualTo(1);
    }

    private static String numberedRows(int from, int to) {
        return IntStream.range(from, to).mapToObj(i -> i + ",value\n").collect(Collectors.joining());
    }

    private JsonNode result() throws IOException {
        return new ObjectMapper().readTree(out.toString());
    }

    private int load(String text, String... options) throws IOException {
        Path file = Files.writeString(dir.resolve("in.csv"), text);
        return run(Stream.concat(Stream.of("load", file.toString(), "--key", "id"), Stream.of(options))
                .toArray(String[]::new));
    }

    private int run(String... args) {
        out.getBuffer().setLength(0);
        err.getBuffer().setLength(0);
        return Main.run(args, new PrintWriter(out, true), new PrintWriter(err, true));
    }
}
