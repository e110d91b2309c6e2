package dev.shardleaf.cli.directory;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Json;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.output.JsonRows;
import dev.shardleaf.cli.output.OutputFile;
import dev.shardleaf.cli.output.RecordFormat;
import dev.shardleaf.cli.output.RecordWriter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Write a table's rows as CSV or JSON Lines.",
        footer = {
            "",
            "Fields of the --json result:",
            "  table    The table's name",
            "  entries  The number of rows",
            "  rows     The rows themselves, unless --out is given"
        })
final class ExportCommand extends RowsCommand {
    private static final int ROWS_PER_CHECK = 4096;

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "Write to a file, whole or not at all. A name that ends in .jsonl implies that format.")
    @Nullable
    Path outPath;

    @Option(names = "--partial", description = "Export a table even if some of its partitions are not in this store.")
    boolean partial;

    private long written;

    ExportCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        RecordFormat chosen =
                outPath == null ? printedFormat() : Objects.requireNonNullElse(format, RecordFormat.of(outPath));
        try (Store store = openToRead()) {
            TextTable table = TextTable.choose(store, tableName);
            checkWhole(table);
            if (outPath == null) {
                printRows(table, chosen);
            } else {
                writeFile(table, chosen, outPath);
            }
        }
    }

    private void checkWhole(TextTable table) {
        int missing = table.states().getOrDefault(PartitionState.EVICTED, 0);
        if (missing > 0 && !partial) {
            throw CommandException.failed(
                    "Table %s lacks %d of its %d partitions in this store. Pull them, or give --partial to export the rest."
                            .formatted(
                                    Text.quote(table.name()),
                                    missing,
                                    table.options().partitions()));
        }
    }

    private void writeFile(TextTable table, RecordFormat chosen, Path path) {
        checkOutside(path, "--out");
        long total = table.size();
        OutputFile.checked(path, null, table.layout(), chosen, raw)
                .write(file -> table.forEach(row -> {
                    file.accept(row);
                    progress.count(++written, total);
                }));
        progress.endCount();
        print("Wrote %s entries to %s".formatted(Sizes.count(written), path), summary(table));
    }

    private void printRows(TextTable table, RecordFormat chosen) {
        try {
            var text = new BufferedWriter(out, 64 << 10);
            if (json) {
                Json.write(summary(table).add("rows", generator -> printArray(table, generator)), text);
                text.write('\n');
            } else {
                printEach(table, chosen.begin(text, table.layout(), raw));
            }
            text.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void printArray(TextTable table, JsonGenerator generator) throws IOException {
        var rows = new JsonRows(table.layout().columns());
        generator.writeStartArray();
        printEach(table, fields -> rows.write(fields, generator));
        generator.writeEndArray();
    }

    private void printEach(TextTable table, RecordWriter records) {
        table.forEach(row -> printRow(records, table.layout().decode(row)));
    }

    private void printRow(RecordWriter records, List<String> fields) {
        try {
            records.write(fields);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (++written % ROWS_PER_CHECK == 0 && out.checkError()) {
            throw CommandException.failed("The export is incomplete."); // Main tells why.
        }
    }

    private static JsonObject summary(TextTable table) {
        return new JsonObject().add("table", table.name()).add("entries", table.size());
    }
}
