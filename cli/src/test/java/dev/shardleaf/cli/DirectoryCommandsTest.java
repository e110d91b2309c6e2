package dev.shardleaf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.cli.data.Layout;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryCommandsTest {
    private static final String CITIES = "name,id,note\nOslo,1,=1+1\n\"Paris, TX\",2,\n";

    @TempDir
    Path root;

    @BeforeEach
    void fillStore() {
        var layout = new Layout(List.of("name", "id", "note"), true, 1, Layout.KeyType.TEXT);
        try (Store store = open("store")) {
            var options = TableOptions.defaults().partitions(4).metadata(layout.toMetadata());
            Table<String, byte[]> cities = store.table("rows", Codecs.STRING, Codecs.BYTES, options);
            cities.put("1", "Osloÿ=1+1".getBytes(StandardCharsets.ISO_8859_1));
            cities.put("2", "Paris, TXÿ".getBytes(StandardCharsets.ISO_8859_1));
            store.table("numbers", Codecs.LONG, Codecs.STRING).put(-5L, "minus five");
            store.table("blobs", Codecs.BYTES, Codecs.UUID).put(new byte[] {0, -1}, new UUID(1, 2));
        }
    }

    @Test
    void exportsInEachFormat() throws IOException {
        assertThat(run("export --dir @store --raw").succeeds()).isEqualTo(CITIES);
        assertThat(run("export --dir @store").succeeds()).isEqualTo(CITIES.replace("=1", "'=1"));
        String lines = run("export --dir @store --format jsonl").succeeds();
        assertThat(lines).hasLineCount(2).startsWith("{\"name\":\"Oslo\",\"id\":\"1\",\"note\":\"=1+1\"}\n");
        assertThat(run("export --dir @store --out @out.jsonl --json").succeeds())
                .contains("\"entries\": 2");
        assertThat(root.resolve("out.jsonl")).hasContent(lines);
        assertThat(run("export --dir @store --table blobs").succeeds())
                .isEqualTo("key,value\n00ff," + new UUID(1, 2) + "\n");
    }

    @Test
    void loadedRowsGetTheTablesTimeToLiveAndExpiredOnesAreNotExported() throws IOException {
        try (Store store = open("store")) {
            String layout =
                    store.table("rows", Codecs.STRING, Codecs.BYTES).options().metadata();
            var options = TableOptions.defaults().metadata(layout).timeToLive(Duration.ofDays(1));
            store.table("timed", Codecs.STRING, Codecs.BYTES, options).put("9", new byte[] {-1}, Instant.EPOCH);
        }
        assertThat(run("export --dir @store --table timed").succeeds()).isEqualTo("name,id,note\n");
        Files.writeString(root.resolve("more.csv"), "name,id,note\nRome,3,x\n");
        run("load @more.csv --key id --dir @store --table timed").succeeds();
        assertThat(run("export --dir @store --table timed").succeeds()).isEqualTo("name,id,note\nRome,3,x\n");
        try (Store store = open("store")) {
            assertThat(store.table("timed", Codecs.STRING, Codecs.BYTES).getWithDeadline("3"))
                    .matches(row -> row.deadline().isBefore(Instant.now().plus(Duration.ofDays(2))));
        }
    }

    @Test
    void getsAKeyInItsTablesNotation() {
        assertThat(run("get 2 --dir @store").succeeds()).isEqualTo("name,id,note\n\"Paris, TX\",2,\n");
        assertThat(run("get -5 --dir @store --table numbers --json").succeeds())
                .endsWith("\"row\": {\"key\": \"-5\", \"value\": \"minus five\"}}\n");
        assertThat(run("get 00FF --dir @store --table blobs").succeeds()).contains("00ff,");
        assertThat(run("get 3 --dir @store").fails(1, "no key \"3\"").out()).isEmpty();
        assertThat(run("get " + "k".repeat(2000) + " --dir @store --json")
                        .fails(1, "no key")
                        .out())
                .contains("\"row\": null");
    }

    @Test
    void readersChangeNothing() throws IOException {
        Map<Path, String> before = Call.filesOf(root.resolve("store"));
        assertThat(run("stats --dir @store").succeeds()).contains("Table \"numbers\"", "4 OWNING");
        assertThat(run("verify --dir @store").succeeds()).contains("is sound", "\"rows\": 2 entries");
        for (String line : List.of("export", "get 1", "backup --to @backup", "salvage --to @salvaged")) {
            run(line + " --dir @store").succeeds();
        }
        assertThat(Call.filesOf(root.resolve("store"))).isEqualTo(before);
        for (String copy : List.of("backup", "salvaged")) {
            assertThat(run("verify --json --dir @" + copy).succeeds())
                    .isEqualTo(run("verify --json --dir @store").out());
        }
    }

    @Test
    void aWrongCallIsRefusedAndCreatesNothing() throws IOException {
        Files.createDirectory(root.resolve("empty"));
        Files.writeString(root.resolve("blank"), "\n");
        Map<Path, String> before = Call.filesOf(root);
        for (String command : List.of(
                "export", "get 1", "stats", "verify", "serve --port 0", "backup --to @new", "salvage --to @new")) {
            run(command + " --dir @none").fails(2, "none is not a directory");
            run(command + " --dir @empty").fails(2, "holds no Shardleaf store");
        }
        """
        stats                                            | --dir
        export --dir @store --table nope                 | one of "blobs", "numbers", "rows"
        export --dir @store --format xml                 | csv or jsonl
        export --dir @store --format csv --json          | Leave one out
        export --dir @store --out @store/out.csv         | lies in the store's directory
        get x --dir @store --table numbers               | a whole number
        backup --dir @store --to @store/a/b              | lies in the store's directory
        backup --dir @store --to @                       | is not empty
        salvage --dir @store --to @blank                 | not a directory
        serve --dir @store --port 70000                  | from 0 to 65535
        serve --dir @none --port 0 --bind 0.0.0.0        | --allow-insecure
        serve --dir @none --port 0 --token-file @blank   | is empty
        serve --dir @none --port 0 --token-file @missing | no such file
        serve --dir @none --port 0 --tls-cert @blank     | all three
        serve --dir @none --port 0 --tls-cert @blank --tls-key @blank --tls-ca @blank | no certificate
        pull 7400 --dir @new                             | HOST:PORT
        """.lines().forEach(line ->
                run(line.substring(0, line.indexOf('|')).strip()).fails(2, line.substring(line.indexOf('|') + 2)));
        assertThat(Call.filesOf(root)).isEqualTo(before);
    }

    @Test
    void aTableThatLacksPartitionsIsNotExportedAsIfWhole() {
        try (Store store = open("store")) {
            Table<String, byte[]> cities = store.table("rows", Codecs.STRING, Codecs.BYTES);
            cities.partition(cities.partitionOf("1")).drop();
            run("stats --dir @store").fails(1, "in use");
        }
        assertThat(run("export --dir @store")
                        .fails(1, "lacks 1 of its 4", "--partial")
                        .out())
                .isEmpty();
        assertThat(run("export --dir @store --partial").succeeds()).doesNotContain("Oslo");
        run("get 1 --dir @store").fails(1, "is not in this store");
        run("verify --dir @store").succeeds();
    }

    @Test
    void damageIsNamedAndTheRestIsSalvaged() throws IOException {
        try (Store store = open("store")) {
            Table<Long, byte[]> large = store.table(
                    "large", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(8));
            large.appendAll(Collections.nCopies(2000, new byte[1000]));
            store.checkpoint();
        }
        run("stats --dir @store --max-memory 1m").fails(1, "does not fit in 1 MiB", "--max-memory");
        Path largest = Collections.max(
                Call.filesOf(root.resolve("store")).keySet(),
                Comparator.comparing(file -> file.toFile().length()));
        byte[] bytes = Files.readAllBytes(largest);
        bytes[bytes.length / 2] ^= 1;
        Files.write(largest, bytes);

        assertThat(run("verify --dir @store --json")
                        .fails(1, largest.toString(), "offset", "salvage")
                        .out())
                .startsWith("{\"sound\": false");
        run("backup --dir @store --to @backup").fails(1, "damaged");
        assertThat(root.resolve("backup")).doesNotExist();
        assertThat(run("salvage --dir @store --to @rest")
                        .fails(1, "holds the rest")
                        .out())
                .contains(largest.toString());
        try (Store rest = open("rest")) {
            assertThat(rest.table("large", Codecs.LONG, Codecs.BYTES).size()).isBetween(1000L, 1999L);
        }
    }

    private Store open(String name) {
        return Store.builder().directory(root.resolve(name)).open();
    }

    private Call run(String line) {
        return Call.of(root, line);
    }
}
