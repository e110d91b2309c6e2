package dev.shardleaf.cli.directory;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Subcommand;
import dev.shardleaf.internal.durable.DurableCatalog;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that works on the store in {@code --dir}. */
public abstract class DirectoryCommand extends Subcommand {
    @Option(names = "--dir", paramLabel = "DIR", required = true, description = "The store's directory.")
    Path directory = Path.of("");

    DirectoryCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    /** Returns one of each command. */
    public static List<DirectoryCommand> all(PrintWriter out, Progress progress) {
        return List.of(
                new ExportCommand(out, progress),
                new GetCommand(out, progress),
                new ServeCommand(out, progress),
                new PullCommand(out, progress),
                new VerifyCommand(out, progress),
                new StatsCommand(out, progress),
                new ReportCommand(out, progress),
                new BackupCommand(out, progress),
                new SalvageCommand(out, progress));
    }

    /** Tells a wrong path, which is a wrong call, from a store that cannot be read. */
    final void checkHoldsStore() {
        if (!Files.isDirectory(directory)) {
            throw CommandException.badInput("%s is not a directory. Check --dir.".formatted(directory));
        }
        if (DurableCatalog.isAbsent(directory)) {
            throw CommandException.badInput("%s holds no Shardleaf store. Check --dir.".formatted(directory));
        }
    }

    /** Refuses to write into a directory that is only to be read. */
    final void checkOutside(Path target, String option) {
        try {
            Path existing = target.toAbsolutePath();
            while (!Files.exists(existing)) {
                existing = requireNonNull(existing.getParent());
            }
            if (existing.toRealPath().startsWith(directory.toRealPath())) {
                throw CommandException.badInput(
                        "%s lies in the store's directory. Choose another %s.".formatted(target, option));
            }
        } catch (IOException e) {
            throw CommandException.badInput("Cannot use %s: %s.".formatted(target, CommandException.reason(e)));
        }
    }
}
