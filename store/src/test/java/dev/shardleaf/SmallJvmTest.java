package dev.shardleaf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.alert.Alerts;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The store in a JVM that has neither SLF4J nor the management modules, as one from {@code jlink} may not. */
@Tag("slow")
class SmallJvmTest {
    @Test
    void theStoreRunsAndSaysWhatIsMissing() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !new File(entry).getName().startsWith("slf4j-"))
                .collect(Collectors.joining(File.pathSeparator));
        Process process = new ProcessBuilder(
                        java, "--limit-modules", "jdk.unsupported", "-cp", classPath, Program.class.getName())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);

        assertThat(process.waitFor()).as(output).isZero();
        assertThat(output)
                .contains(
                        "hits=1",
                        "WARNING: a warning",
                        "lacks the module jdk.management",
                        "lacks the module java.management");
    }

    static final class Program {
        public static void main(String[] args) {
            try (Store store = Store.builder().maxMemory(1 << 20).open()) {
                Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG);
                table.put(1L, 1L);
                table.get(1L);
                System.out.println(store.stats());
            }
            Alerts.STORE.warn("a warning");
            for (Store.Builder builder :
                    List.of(Store.builder(), Store.builder().maxMemory(1 << 20).jmxName("a"))) {
                try {
                    builder.open().close();
                } catch (IllegalStateException e) {
                    System.out.println(e.getMessage());
                }
            }
        }
    }
}
