package dev.shardleaf.cli.directory;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.options.Converters;
import dev.shardleaf.cli.output.RecordFormat;
import java.io.PrintWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that writes rows of one table as text. */
abstract class RowsCommand extends StoreCommand {
    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "The table to read. Default: the only one, or else rows.")
    @Nullable
    String tableName;

    @Option(
            names = "--format",
            paramLabel = "csv|jsonl",
            converter = Converters.ToRecordFormat.class,
            description = "The output format. Default: csv.")
    @Nullable
    RecordFormat format;

    @Option(names = "--raw", description = "In CSV, put no apostrophe before cells that look like formulas.")
    boolean raw;

    RowsCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    /** Returns the format of rows on standard output. */
    final RecordFormat printedFormat() {
        if (json && format != null) {
            throw CommandException.badInput("--json and --format both shape standard output. Leave one out.");
        }
        return json ? RecordFormat.JSONL : Objects.requireNonNullElse(format, RecordFormat.CSV);
    }
}
