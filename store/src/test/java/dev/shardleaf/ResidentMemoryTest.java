package dev.shardleaf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** What a store frees leaves the process. It is measured in a JVM whose heap is resident from the start. */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class ResidentMemoryTest {
    @Test
    void closeAndCompactGiveMemoryBackToTheSystem() throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xms32m",
                        "-Xmx32m",
                        "-XX:+AlwaysPreTouch",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Program.class.getName())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        assertThat(output.lines().map(Long::valueOf))
                .as("MiB kept of 128")
                .hasSize(12)
                .allMatch(kept -> kept < 24);
    }

    /** Fills 128 MiB again and again, in stores of three sizes, and prints how much of it the process keeps. */
    static final class Program {
        public static void main(String[] args) throws IOException {
            fill(8).close();
            long before = residentMiB();
            for (int mebibytes : new int[] {128, 128, 32, 32, 8, 8}) {
                for (boolean compacts : new boolean[] {false, true}) {
                    List<Store> stores = new ArrayList<>();
                    for (int i = 0; i < 128 / mebibytes; i++) {
                        stores.add(fill(mebibytes));
                    }
                    stores.forEach(compacts ? Program::emptyAndCompact : Store::close);
                    System.out.println(residentMiB() - before);
                    stores.forEach(Store::close);
                }
            }
        }

        private static Store fill(int mebibytes) {
            Store store = Store.builder().maxMemory((long) mebibytes << 20).open();
            Table<Integer, byte[]> table = store.table("t", Codecs.INT, Codecs.BYTES);
            byte[] value = new byte[60_000];
            for (int key = 0; key < 15 * mebibytes; key++) {
                table.put(key, value);
            }
            return store;
        }

        private static void emptyAndCompact(Store store) {
            store.dropTable("t");
            store.compact();
        }

        private static long residentMiB() throws IOException {
            String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(field -> field.startsWith("VmRSS:"))
                    .findAny()
                    .orElseThrow();
            return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
        }
    }
}
