package dev.shardleaf.cli.directory;

import dev.shardleaf.Store;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "backup",
        description = "Copy a store to a new directory, and check the copy.",
        footer = {"", "Fields of the --json result:", "  entries    Rows in the copy", "  directory  Where the copy is"
        })
final class BackupCommand extends StoreCommand {
    @Mixin
    CopyTarget target = new CopyTarget();

    BackupCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        checkHoldsStore();
        target.check(this);
        try (Store store = openToRead()) {
            progress.say("Copying " + directory + " to " + target.path);
            long entries = target.fill(progress, path -> {
                store.backup(path);
                return TextTable.all(store).stream().mapToLong(TextTable::size).sum();
            });
            print(
                    "Copied %s entries to %s".formatted(Sizes.count(entries), target.path),
                    new JsonObject().add("entries", entries).add("directory", target.path.toString()));
        }
    }
}
