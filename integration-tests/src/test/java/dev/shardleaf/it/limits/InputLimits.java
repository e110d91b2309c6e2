package dev.shardleaf.it.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.cli.Commands;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The limits of the command line's options and input. */
final class InputLimits {
    private InputLimits() {}

    static void passAll(Path directory) throws IOException {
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
        assertThat(Commands.run(args)).startsWith("status 2").contains(limit);
    }
}
