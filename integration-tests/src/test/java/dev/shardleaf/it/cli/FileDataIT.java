package dev.shardleaf.it.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileDataIT {
    @TempDir
    Path dir;

    @Test
    void copiesEveryCity() throws Exception {
        assertCopiesEveryLine(sharedData("world-cities.csv"), "geonameid");
    }

    @Test
    void copiesEveryGeneratedPlace() throws Exception {
        assertCopiesEveryLine(Files.writeString(dir.resolve("places.csv"), GeneratedCsv.places(1, 5_000)), "id");
    }

    @Test
    void readsGeneratedAwkwardFieldsAsTheyWereWritten() throws Exception {
        List<Map<String, String>> rows = GeneratedCsv.awkwardRows(1, 500);
        Files.writeString(dir.resolve("awkward.csv"), GeneratedCsv.write(rows, 2));
        try (Run run = Run.rebalance(dir, "awkward.csv", "--key", "1", "--out", "copy.jsonl")) {
            run.assertExit(0);

            JsonNode expected = Run.JSON.valueToTree(rows);
            assertThat(readJsonLines("copy.jsonl")).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    private void assertCopiesEveryLine(Path csv, String key) throws Exception {
        try (Run run = Run.rebalance(dir, csv.toString(), "--key", key, "--out", "copy.csv", "--json")) {
            List<String> lines = Files.readAllLines(csv);

            assertThat(run.result().get("entries").asInt()).isEqualTo(lines.size() - 1);
            assertThat(Files.readAllLines(dir.resolve("copy.csv")).stream()
                            .sorted()
                            .toList())
                    .isEqualTo(lines.stream().sorted().toList());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "comma_in_quotes",
                "empty",
                "escaped_quotes",
                "json",
                "newlines",
                "quotes_and_newlines",
                "simple",
                "utf8"
            })
    void readsCsvSpectrumAsItsAuthorsDo(String name) throws Exception {
        Path csv = sharedData("csv-spectrum/" + name + ".csv");
        try (Run run = Run.rebalance(dir, csv.toString(), "--key", "1", "--out", "copy.jsonl")) {
            run.assertExit(0);

            JsonNode expected =
                    Run.JSON.readTree(csv.resolveSibling(name + ".json").toFile());
            assertThat(readJsonLines("copy.jsonl")).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void numbersTheColumnsOfAPipeWithoutAHeader() throws Exception {
        try (Run run = Run.rebalance(dir, "/dev/stdin", "--key", "2", "--no-header", "--out", "copy.jsonl")) {
            try (var in = run.process().getOutputStream()) {
                in.write("=A1,007,\r\n\"x\r\ny\",7,é\r\n".getBytes(UTF_8));
            }
            run.assertExit(0);

            assertThat(readJsonLines("copy.jsonl")).containsExactlyInAnyOrderElementsOf(Run.JSON.readTree("""
                    [{"1": "=A1", "2": "007", "3": ""}, {"1": "x\\r\\ny", "2": "7", "3": "é"}]"""));
        }
    }

    @Test
    void readsGzipFromStandardInputIntoHashTables() throws Exception {
        try (Run run = Run.rebalance(
                dir, "-", "--key", "id", "--index", "hash", "--on-duplicate", "last", "--out", "copy.csv")) {
            try (var in = new GZIPOutputStream(run.process().getOutputStream())) {
                in.write("{\"id\": 7, \"a\": \"old\"}\n{\"a\": \"=1+1\", \"id\": 7}\n".getBytes(UTF_8));
            }
            run.assertExit(0);
            assertThat(dir.resolve("copy.csv")).hasContent("id,a\n7,'=1+1\n");
        }
    }

    @Test
    void aBrokenRowEndsTheRunAndLeavesTheOldOutput() throws Exception {
        Files.writeString(dir.resolve("in.csv"), "id,name\n1,Ada\n2,Grace\n1,Edsger\n");
        Path old = Files.writeString(dir.resolve("copy.csv"), "old");
        try (Run run = Run.rebalance(dir, "in.csv", "--key", "id", "--out", "copy.csv", "--json")) {
            assertThat(run.assertExit(2).err()).contains("in.csv, line 4: the key \"1\" is also on line 2.");
            assertThat(run.out()).isEmpty();
            assertThat(old).hasContent("old");
            assertThat(dir.toFile().list()).containsExactlyInAnyOrder("in.csv", "copy.csv");
        }
    }

    private List<JsonNode> readJsonLines(String name) throws IOException {
        var objects = new ArrayList<JsonNode>();
        for (String line : Files.readAllLines(dir.resolve(name))) {
            objects.add(Run.JSON.readTree(line));
        }
        return objects;
    }

    private static Path sharedData(String name) {
        Path file = Run.ROOT.resolveSibling("shared/data").resolve(name);
        assumeTrue(Files.exists(file), () -> "Skipped: " + file + " is missing.");
        return file;
    }
}
