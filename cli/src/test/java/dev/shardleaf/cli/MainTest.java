package dev.shardleaf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that are answered before any node starts. */
class MainTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @ParameterizedTest(name = "shardleaf {0}")
    @CsvSource(delimiter = '|', textBlock = """
            ''                                           | Missing required subcommand
            rebalanse                                    | Did you mean: shardleaf rebalance
            load                                         | Missing required parameter: 'FILE'
            load DIR/in.csv                              | --key NAME
            load DIR/in.csv --key id --index heap        | is not one of the choices
            load DIR/in.csv --key id --on-duplicate both | Give fail or first or last
            load DIR/in.csv --key id --encoding ansi     | is not an encoding
            load DIR/in.csv --key id --dir DIR/in.csv    | is not a directory
            load DIR/in.csv --key id --threads 0         | from 1 to 1024
            load DIR/in.csv --key id --skip-lines -1     | from 0 to
            load DIR/in.csv --key id --partitions 0      | from 1 to 65536
            load DIR/in.csv --key id --columns a,a       | a name twice
            rebalance --fast                             | Unknown option
            rebalance --entries many                     | --entries
            rebalance --entries -1                       | Give 0 or more
            rebalance --value-size 9-3                   | MIN <= MAX
            rebalance --value-size 1-16777217            | MAX <= 16777216
            rebalance --partitions 0                     | from 1 to 16384
            rebalance --writers -1                       | from 0 to 256
            rebalance --strategy quick                   | Give batch or single
            rebalance --index heap                       | Give tree or hash
            rebalance --max-memory lots                  | such as 512m or 4g
            rebalance --max-memory 512                   | at least 1 MiB
            rebalance --throttle 0                       | above zero
            rebalance --key id                           | describe a file
            rebalance DIR/in.csv                         | --key NAME
            rebalance DIR/in.csv --key id --entries 5    | describe generated data
            rebalance DIR/in.csv --key id --delimiter ab | one character
            rebalance DIR/in.csv --key @id               | there is no column "@id"
            rebalance DIR/none.csv --key id              | none.csv: no such file
            rebalance DIR --key id                       | Cannot read
            rebalance DIR/in.csv --key id --out DIR/in.csv | it is the input file
            rebalance --json --out DIR/none/out.csv      | no such file or directory
            """)
    void refusesWrongCall(String call, String message, @TempDir Path dir) throws IOException {
        Files.writeString(dir.resolve("in.csv"), "id,name\n1,Ada\n");
        String[] args = call.isEmpty() ? new String[0] : call.split(" ", -1);
        for (int i = 0; i < args.length; i++) {
            args[i] = args[i].replace("DIR", dir.toString());
        }

        assertThat(run(args)).isEqualTo(2);
        assertThat(err.toString()).startsWith("shardleaf: ").contains(message).doesNotContain("Exception");
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void refusesAtOnceWhatCannotFit() {
        assertThat(run("rebalance", "--entries", "9000000000000000000", "--max-memory", "1g"))
                .isEqualTo(1);
        assertThat(err.toString()).startsWith("shardleaf: ").contains("does not fit in 1 GiB", "--max-memory");
    }

    @Test
    void printsHelpOnStandardOutput() {
        assertThat(run("rebalance", "--help")).isZero();
        assertThat(out.toString()).contains("--key=COLUMN", "--writers=N", "Default: 1024.");
        assertThat(err.toString()).isEmpty();
    }

    private int run(String... args) {
        return Main.run(args, new PrintWriter(out, true), new PrintWriter(err, true));
    }
}
