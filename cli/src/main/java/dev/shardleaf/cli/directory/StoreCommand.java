package dev.shardleaf.cli.directory;

import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.options.MemoryOption;
import java.io.PrintWriter;
import picocli.CommandLine.Mixin;

/** A command that opens the store, and so takes its rows into memory. */
abstract class StoreCommand extends DirectoryCommand {
    @Mixin
    final MemoryOption memory = new MemoryOption();

    StoreCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    final Store openToRead() {
        checkHoldsStore();
        return open(true);
    }

    final Store open(boolean readOnly) {
        try {
            return Store.builder()
                    .directory(directory)
                    .readOnly(readOnly)
                    .maxMemory(memory.maxBytes())
                    .open();
        } catch (StoreFullException e) {
            throw CommandException.failed("The store in %s does not fit in %s of page memory. Raise --max-memory."
                    .formatted(directory, Sizes.format(memory.maxBytes())));
        }
    }
}
