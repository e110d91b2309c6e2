package dev.shardleaf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One command, run in this JVM. */
record Call(int status, String out, String err) {
    /** Runs a command line in which {@code @} stands for the directory. */
    static Call of(Path directory, String line) {
        var out = new StringWriter();
        var err = new StringWriter();
        int status = Main.run(split(directory, line), new PrintWriter(out, true), new PrintWriter(err, true));
        return new Call(status, out.toString().replace(System.lineSeparator(), "\n"), err.toString());
    }

    static String[] split(Path directory, String line) {
        return Stream.of(line.split(" +", -1))
                .map(word -> word.replace("@", directory + "/"))
                .toArray(String[]::new);
    }

    /** Returns the name and content of each file below a directory. */
    static Map<Path, String> filesOf(Path directory) throws IOException {
        Map<Path, String> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Path path : paths.toList()) {
                files.put(
                        path,
                        Files.isDirectory(path)
                                ? ""
                                : Files.getLastModifiedTime(path) + " " + Arrays.hashCode(Files.readAllBytes(path)));
            }
        }
        return files;
    }

    String succeeds() {
        assertThat(status).as(err).isZero();
        return out;
    }

    Call fails(int expectedStatus, String... messageParts) {
        assertThat(status).as(err).isEqualTo(expectedStatus);
        assertThat(err).contains("shardleaf: ").contains(messageParts).doesNotContain("\tat ");
        return this;
    }
}
