package dev.shardleaf.cli;

import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.TableOptions;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Subcommand;
import dev.shardleaf.cli.data.Tables;
import dev.shardleaf.cli.input.InputFile;
import dev.shardleaf.cli.load.FileLoad;
import dev.shardleaf.cli.load.LoadResult;
import dev.shardleaf.cli.load.TargetTable;
import dev.shardleaf.cli.options.Checks;
import dev.shardleaf.cli.options.Converters;
import dev.shardleaf.cli.options.MemoryOption;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code shardleaf load}, and the store that it loads into. */
@Command(
        name = "load",
        description = "Load a file into a table on all cores: every row, or none.",
        footer = {
            "",
            "Fields of the --json result:",
            "  table      The table's name",
            "  rows       Rows in the file",
            "  added      Rows that brought a new key",
            "  replaced   Rows that replaced a row of the table",
            "  dropped    Rows that were left out in favour of another row with their key",
            "  entries    Rows in the table afterwards",
            "  seconds    From opening the file until the commit, including the time to open --dir",
            "  usedBytes  Memory that the store uses, with its indexes",
            "",
            "A load needs more memory than the finished table, so leave room in --max-memory."
        })
final class LoadCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "CSV, TSV or JSON Lines, plain or gzip; - for standard input.")
    Path file = Path.of("-");

    @Mixin
    FileOptions fileOptions = new FileOptions();

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "The store to load into, which is created if it does not exist."
                    + " Without this option, the rows are discarded when the command ends.")
    @Nullable
    Path directory;

    @Option(names = "--table", paramLabel = "NAME", description = "The table to load into. Default: ${DEFAULT-VALUE}.")
    String table = Tables.DEFAULT_NAME;

    @Option(
            names = "--index",
            paramLabel = "tree|hash",
            converter = Converters.ToIndex.class,
            description = "A new table's index: in key order, or faster and unordered. Default: tree.")
    @Nullable
    IndexKind index;

    @Option(
            names = "--partitions",
            paramLabel = "N",
            description = "A new table's number of partitions. Default: 32 for tree, 256 for hash.")
    @Nullable
    Integer partitions;

    @Mixin
    final MemoryOption memory = new MemoryOption();

    LoadCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        Checks.range("--partitions", Objects.requireNonNullElse(partitions, 1), 1, TableOptions.MAX_PARTITIONS);
        if (directory != null) {
            Checks.directoryToWrite(directory);
        }
        var target = new TargetTable(table, index, partitions);
        long startNanos = System.nanoTime();
        FileLoad load = fileOptions.open(file, progress);
        try (InputFile input = load.file();
                Store store = openStore()) {
            progress.say("Loading " + input.description());
            LoadResult result = target.load(store, load, startNanos);
            print(result.toText(), result.toJson());
        } catch (StoreFullException e) {
            throw CommandException.outOfRoom(memory.maxBytes());
        }
    }

    private Store openStore() {
        Store.Builder builder = Store.builder().maxMemory(memory.maxBytes());
        return (directory == null ? builder : builder.directory(directory)).open();
    }
}
