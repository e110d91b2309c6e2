package dev.shardleaf.cli.directory;

import dev.shardleaf.SalvageReport;
import dev.shardleaf.Store;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import java.io.PrintWriter;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "salvage",
        description = "Copy what is readable of a damaged store. The exit status is 1 if anything was lost.",
        footer = {
            "",
            "Fields of the --json result:",
            "  rows       Puts and removals that were copied, which may be several for one key",
            "  losses     The places that could not be read",
            "  directory  Where the copy is"
        })
final class SalvageCommand extends DirectoryCommand {
    @Mixin
    CopyTarget target = new CopyTarget();

    SalvageCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        checkHoldsStore();
        target.check(this);
        progress.say("Salvaging " + directory + " to " + target.path);
        SalvageReport report = target.fill(progress, path -> Store.salvage(directory, path));
        JsonObject result = new JsonObject()
                .add("rows", report.rows())
                .addTexts("losses", report.losses())
                .add("directory", target.path.toString());
        String losses =
                report.losses().stream().map(loss -> Text.line("lost", loss)).collect(Collectors.joining());
        print("Copied %s rows to %s%s".formatted(Sizes.count(report.rows()), target.path, losses), result);
        if (!report.losses().isEmpty()) {
            throw CommandException.failed(
                    "Not everything could be read. %s holds the rest: keys may be missing, or have older values."
                            .formatted(target.path));
        }
    }
}
