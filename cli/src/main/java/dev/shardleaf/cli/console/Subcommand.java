package dev.shardleaf.cli.console;

import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What every command has: the layout of its help, {@code --json}, and where its output goes. */
@Command(sortOptions = false, abbreviateSynopsis = true, usageHelpWidth = 100)
public abstract class Subcommand implements Runnable {
    @Option(names = "--json", order = 1, description = "Print the result as one JSON object.") // Last in the help.
    protected boolean json;

    protected final PrintWriter out;
    protected final Progress progress;

    protected Subcommand(PrintWriter out, Progress progress) {
        this.out = out;
        this.progress = progress;
    }

    /** Prints the result in the form that was asked for. */
    protected final void print(String text, JsonObject object) {
        out.println(json ? object.toString() : text);
    }
}
