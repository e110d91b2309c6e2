package dev.shardleaf.cli;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.data.RowSource;
import dev.shardleaf.cli.input.CsvOptions;
import dev.shardleaf.cli.input.CsvSource;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how to read a file. */
final class FileOptions {
    @Option(names = "--key", paramLabel = "COLUMN", description = "FILE's key column: a name, or a number from 1.")
    @Nullable
    String keyColumn;

    @Option(names = "--no-header", description = "FILE's first line is data.")
    boolean noHeader;

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            converter = Converters.ToDelimiter.class,
            description = "What separates FILE's fields: a character, or tab. Default: a comma.")
    @Nullable
    Character delimiter;

    boolean anyGiven() {
        return keyColumn != null || noHeader || delimiter != null;
    }

    RowSource open(Path file, long maxMemoryBytes) {
        if (keyColumn == null) {
            throw CommandException.badInput(
                    "Say which column of %s holds the key: --key NAME, or --key NUMBER from 1.".formatted(file));
        }
        return new CsvSource(file, new CsvOptions(keyColumn, !noHeader, delimiter), maxMemoryBytes);
    }
}
