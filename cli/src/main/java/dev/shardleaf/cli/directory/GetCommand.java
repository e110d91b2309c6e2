package dev.shardleaf.cli.directory;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Store;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Json;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.output.JsonRows;
import dev.shardleaf.cli.output.RecordFormat;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "get",
        description = "Print the row of one key. The exit status is 1 if there is none.",
        footer = {
            "",
            "Fields of the --json result:",
            "  table, key  What was looked up",
            "  row         The row, or null if the key is absent"
        })
final class GetCommand extends RowsCommand {
    @Parameters(paramLabel = "KEY", description = "Put -- before a key that starts with a hyphen.")
    String key = "";

    GetCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        RecordFormat printed = printedFormat();
        try (Store store = openToRead()) {
            TextTable table = TextTable.choose(store, tableName);
            Layout layout = table.layout();
            KeyValue row = table.get(key);
            if (json) {
                Json.Value object = row == null
                        ? JsonGenerator::writeNull
                        : generator -> new JsonRows(layout.columns()).write(layout.decode(row), generator);
                out.println(new JsonObject()
                        .add("table", table.name())
                        .add("key", key)
                        .add("row", object));
            } else if (row != null) {
                printed.begin(out, layout, raw).write(layout.decode(row));
            }
            if (row == null) {
                throw CommandException.failed(
                        "Table %s has no key %s.".formatted(Text.quote(table.name()), Text.quote(key)));
            }
        } catch (PartitionStateException e) {
            throw CommandException.failed(
                    "The key's partition, %d, is not in this store. Pull it, or ask the node that has it."
                            .formatted(e.partition()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
