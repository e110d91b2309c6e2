package dev.shardleaf.cli.directory;

import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Store;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Row;
import dev.shardleaf.cli.output.RecordFormat;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "get", description = "Print the row of one key. The exit status is 1 if there is none.")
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
            printed.check(table.layout(), "JSON");
            Row row = table.get(key);
            String text = row == null ? "null" : toText(printed, table.layout(), row);
            if (json) {
                out.println(new JsonObject()
                        .add("table", table.name())
                        .add("key", key)
                        .addJson("row", text.strip()));
            } else if (row != null) {
                out.print(text);
            }
            if (row == null) {
                throw CommandException.failed(
                        "Table %s has no key %s.".formatted(Text.quote(table.name()), Text.quote(key)));
            }
        } catch (PartitionStateException e) {
            throw CommandException.failed(
                    "The key's partition, %d, is not in this store. Pull it, or ask the node that has it."
                            .formatted(e.partition()));
        }
    }

    private String toText(RecordFormat printed, Layout layout, Row row) {
        try (var text = new StringWriter()) {
            printed.begin(text, layout, raw).write(layout.decode(row));
            return text.toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
