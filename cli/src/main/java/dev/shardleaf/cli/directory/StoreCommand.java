package dev.shardleaf.cli.directory;

import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.options.Checks;
import dev.shardleaf.cli.options.Converters;
import java.io.PrintWriter;
import picocli.CommandLine.Option;

/** A command that opens the store, and so takes its rows into memory. */
abstract class StoreCommand extends DirectoryCommand {
    @Option(
            names = "--max-memory",
            paramLabel = "SIZE",
            converter = Converters.ToBytes.class,
            description = "The page memory, such as 4g. Default: a quarter of the machine's memory.")
    long maxMemoryBytes = Checks.defaultMaxMemory();

    StoreCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    final Store openToRead() {
        checkHoldsStore();
        return open(true);
    }

    final Store open(boolean readOnly) {
        Checks.maxMemory(maxMemoryBytes);
        try {
            return Store.builder()
                    .directory(directory)
                    .readOnly(readOnly)
                    .maxMemory(maxMemoryBytes)
                    .open();
        } catch (StoreFullException e) {
            throw CommandException.failed("The store in %s does not fit in %s of page memory. Raise --max-memory."
                    .formatted(directory, Sizes.format(maxMemoryBytes)));
        }
    }
}
