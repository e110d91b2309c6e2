package dev.shardleaf.bench.fileload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs Kuzu through its Python package, with its default settings: every core, and a buffer pool that holds the data. */
record Kuzu(String python) {
    private static final String SCRIPT = """
            import sys, time, kuzu
            database, key_type, *files = sys.argv[1:]
            connection = kuzu.Connection(kuzu.Database(database))
            connection.execute(f"CREATE NODE TABLE t(id {key_type}, PRIMARY KEY(id))")
            for file in files:
                start = time.perf_counter()
                connection.execute(f"COPY t FROM '{file}' (header=false)")
                print(time.perf_counter() - start)
            print(connection.execute("MATCH (n:t) RETURN count(*)").get_next()[0])
            """;

    String version() throws IOException {
        return run("import kuzu; print(kuzu.__version__)").get(0);
    }

    Map<String, Double> copy(Path database, KeyFile kind, int keys, Path first, Path second) throws IOException {
        List<String> lines = run(SCRIPT, database, kind.kuzuType, first, second);
        if (Long.parseLong(lines.get(2)) != 2L * keys) {
            throw new IllegalStateException("Kuzu holds " + lines.get(2) + " keys.");
        }
        return Map.of("first", Double.valueOf(lines.get(0)), "second", Double.valueOf(lines.get(1)));
    }

    private List<String> run(String script, Object... args) throws IOException {
        var command = new ArrayList<>(List.of(python, "-c", script));
        Stream.of(args).map(Object::toString).forEach(command::add);
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        List<String> lines = process.inputReader(UTF_8).lines().toList();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(
                    "Kuzu failed in '%s'; its error is above. It is installed by: pip install kuzu==0.11.3"
                            .formatted(python));
        }
        return lines;
    }
}
