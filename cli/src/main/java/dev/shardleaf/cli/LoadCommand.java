package dev.shardleaf.cli;

import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.TableOptions;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.input.InputFile;
import dev.shardleaf.cli.load.FileLoad;
import dev.shardleaf.cli.load.LoadResult;
import dev.shardleaf.cli.load.Target;
import dev.shardleaf.cli.options.Checks;
import dev.shardleaf.cli.options.Converters;
import dev.shardleaf.cli.options.MemoryOption;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code shardleaf load}. */
@Command(
        name = "load",
        description = "Load a file into a table on all cores: every row, or none.",
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100)
final class LoadCommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "CSV, TSV or JSON Lines, plain or gzip; - for standard input.")
    Path file = Path.of("-");

    @Mixin
    FileOptions fileOptions = new FileOptions();

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description =
                    "The store to load into, which is created if need be. Default: one in memory, for the length of the command.")
    @Nullable
    Path directory;

    @Option(names = "--table", paramLabel = "NAME", description = "Default: ${DEFAULT-VALUE}.")
    String table = "rows";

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
            description = "Of a new table. Default: 32 for tree, 256 for hash.")
    @Nullable
    Integer partitions;

    @Mixin
    final MemoryOption memory = new MemoryOption();

    @Option(names = "--json", description = "Print the result as one JSON object.")
    boolean json;

    private final PrintWriter out;
    private final Progress progress;

    LoadCommand(PrintWriter out, Progress progress) {
        this.out = out;
        this.progress = progress;
    }

    @Override
    public void run() {
        Checks.maxMemory(memory.maxBytes());
        Checks.range("--partitions", Objects.requireNonNullElse(partitions, 1), 1, TableOptions.MAX_PARTITIONS);
        if (directory != null && Files.exists(directory) && !Files.isDirectory(directory)) {
            throw CommandException.badInput(
                    "--dir %s is not a directory. Name one, or a new path.".formatted(directory));
        }
        var target = new Target(table, index, partitions);
        long startNanos = System.nanoTime();
        FileLoad load = fileOptions.open(file, progress);
        try (InputFile input = load.file();
                Store store = openStore()) {
            progress.say("Loading " + input.description());
            LoadResult result = target.load(store, load, startNanos);
            out.println(json ? result.toJson() : result.toText());
        } catch (StoreFullException e) {
            throw CommandException.outOfRoom(memory.maxBytes());
        }
    }

    private Store openStore() {
        Store.Builder builder = Store.builder().maxMemory(memory.maxBytes());
        return (directory == null ? builder : builder.directory(directory)).open();
    }
}
