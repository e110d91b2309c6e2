package dev.shardleaf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.cli.forks.SmallHeap;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.SequenceInputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Goes past the limits of the command line's options and input, in a JVM that ends at once if its small heap runs out. */
@Tag("slow")
class InputLimitsTest {
    @Test
    void eachLimitIsRefusedInASmallHeap(@TempDir Path directory) throws Exception {
        SmallHeap.assertSucceeds(InputLimitsTest.class, 128, directory);
    }

    /** Ends with status 0 if every refusal came, and named its limit. */
    public static void main(String[] args) throws IOException {
        Path directory = Path.of(args[0]);
        refusesEndless("id,text\n1,", 'x', "larger than 16 MiB");
        refusesEndless("id,text\n1,\"", '\n', "never closed");
        refusesFile(directory, "key.csv", "id,text\n" + "k".repeat(1_025) + ",v\n", "1,024");
        refusesFile(directory, "columns.csv", "id,text\n1" + ",v".repeat(100_000) + "\n", "16,384");
        refusesFile(directory, "names.csv", "id," + "n".repeat(61_000) + "\n1,v\n", "60,000");
        refusesFile(directory, "deep.jsonl", "{\"id\":1,\"v\":" + "[".repeat(100_000) + "}\n", "256");
        refuses("1024", "load", "-", "--key", "id", "--threads", "1025");
        refuses("16384", "rebalance", "--partitions", "16385");
        refuses("256", "rebalance", "--writers", "257");
    }

    /** Loads from a pipe that never ends. */
    private static void refusesEndless(String start, char filler, String limit) {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return filler;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) {
                Arrays.fill(bytes, offset, offset + length, (byte) filler);
                return length;
            }
        };
        System.setIn(new SequenceInputStream(new ByteArrayInputStream(start.getBytes(UTF_8)), endless));
        refuses(limit, "load", "-", "--key", "id");
    }

    private static void refusesFile(Path directory, String name, String text, String limit) throws IOException {
        refuses(limit, "load", Files.writeString(directory.resolve(name), text).toString(), "--key", "id");
    }

    private static void refuses(String limit, String... args) {
        StringWriter err = new StringWriter();
        int status = Main.run(args, new PrintWriter(new StringWriter()), new PrintWriter(err, true));
        assertThat(status).as(err.toString()).isEqualTo(2);
        assertThat(err.toString()).contains(limit);
    }
}
