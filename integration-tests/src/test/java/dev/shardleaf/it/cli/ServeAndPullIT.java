package dev.shardleaf.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two nodes as two processes. A JVM treats SIGTERM like Ctrl-C, which the tests may run with ignored. */
class ServeAndPullIT {
    private static final int ROWS = 20_000;
    private static final int TERMINATED = 143;

    @TempDir
    Path directory;

    @Test
    void aPullThatIsStoppedGoesOnFromItsCompletePartitions() throws Exception {
        try (Store store = Store.builder().directory(directory.resolve("a")).open()) {
            store.table(
                            "events",
                            Codecs.LONG,
                            Codecs.STRING,
                            TableOptions.defaults().partitions(32))
                    .appendAll(Collections.nCopies(ROWS, "x".repeat(200)));
        }
        try (Run serve = start("serve --dir a --port 0 --json")) {
            Run.await("the server listens", () -> serve.out().endsWith("\n"));
            String pull = "pull 127.0.0.1:" + Run.JSON.readTree(serve.out()).get("port") + " --dir b --json";

            try (Run slow = start(pull + " --throttle 400k")) {
                Run.await("some partitions are on the disk", () -> bytesIn(directory.resolve("b")) > 400_000);
                slow.process().destroy();
                assertThat(slow.assertExit(TERMINATED).err())
                        .contains("Stopped.", "--replace")
                        .doesNotContain("Exception");
                assertThat(slow.out()).isEmpty();
            }
            JsonNode rest = result(pull + " --replace");
            assertThat(rest.get("entries").asInt()).isEqualTo(ROWS);
            assertThat(rest.get("received").asInt()).isBetween(1, ROWS - 1);

            serve.process().destroy();
            assertThat(serve.assertExit(TERMINATED).err()).contains("Stopped.").doesNotContain("Exception");
        }
        JsonNode rows = result("export --dir b --json").get("rows");
        assertThat(rows).hasSize(ROWS);
        assertThat(rows.get(ROWS - 1).get("key").asInt()).isEqualTo(ROWS);
        assertThat(result("stats --dir b --json").at("/tables/0/states/OWNING").asInt())
                .isEqualTo(32);
    }

    private static long bytesIn(Path folder) {
        File[] files = folder.toFile().listFiles((parent, name) -> name.endsWith(".rows"));
        return files == null ? 0 : Stream.of(files).mapToLong(File::length).sum();
    }

    private JsonNode result(String line) throws Exception {
        try (Run run = start(line)) {
            return Run.JSON.readTree(run.assertExit(0).out());
        }
    }

    private Run start(String line) throws IOException {
        var command = new ArrayList<>(List.of(Run.JAVA.toString(), "-jar", Run.JAR.toString()));
        command.addAll(List.of(line.split(" ", -1)));
        var builder = new ProcessBuilder(command).directory(directory.toFile());
        builder.environment().put("SHARDLEAF_TOKEN", "only for this test");
        return new Run(builder);
    }
}
