package dev.shardleaf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.StorageException;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.LogSetup;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.directory.DirectoryCommand;
import dev.shardleaf.rebalance.TransferException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Results go to standard output; progress and errors go to standard error. */
@Command(
        name = "shardleaf",
        description = "Loads, inspects and moves the tables of Shardleaf, an off-heap store for the JVM.",
        synopsisSubcommandLabel = "COMMAND")
public final class Main {
    private static final String PREFIX = "shardleaf: ";

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        LogSetup.install();
        System.exit(run(args, writerTo(FileDescriptor.out), writerTo(FileDescriptor.err)));
    }

    /** Runs one command and returns its exit status. */
    static int run(String[] args, PrintWriter out, PrintWriter err) {
        var progress = new Progress(err, Boolean.getBoolean("shardleaf.terminal"));
        var commandLine = new CommandLine(new Main())
                .addSubcommand(new LoadCommand(out, progress))
                .addSubcommand(new RebalanceCommand(out, progress));
        DirectoryCommand.all(out, progress).forEach(commandLine::addSubcommand);
        commandLine
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false) // A column may be named "@id".
                .setParameterExceptionHandler((e, ignored) -> reportWrongCall(e, err))
                .setExecutionExceptionHandler((e, command, parsed) -> reportFailure(e, progress));
        commandLine
                .getCommandSpec()
                .version("shardleaf " + Main.class.getPackage().getImplementationVersion());
        int status = commandLine.execute(args);
        if (out.checkError()) {
            progress.say(PREFIX + "Cannot write to standard output.");
            return CommandException.FAILED;
        }
        return status;
    }

    private static int reportWrongCall(ParameterException e, PrintWriter err) {
        err.println(PREFIX + e.getMessage());
        UnmatchedArgumentException.printSuggestions(e, err);
        err.println("Try '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return CommandException.BAD_INPUT;
    }

    /** Prints a message for bad input and for disk or network failures. Anything else is a bug, and is rethrown. */
    private static int reportFailure(Exception e, Progress progress) throws Exception {
        if (e instanceof CommandException failure) {
            progress.say(PREFIX + failure.getMessage());
            return failure.exitStatus();
        }
        if (e instanceof StorageException || e instanceof TransferException) {
            progress.say(PREFIX + e.getMessage());
            return CommandException.FAILED;
        }
        throw e;
    }

    private static PrintWriter writerTo(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
    }
}
