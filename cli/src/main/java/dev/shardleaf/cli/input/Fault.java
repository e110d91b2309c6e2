package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.data.KeyValue;
import java.io.IOException;

/** What is wrong with a file, and the line on which the record in question starts. */
final class Fault extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final long line;

    Fault(long line, String problem) {
        super(problem, null, false, false);
        this.line = line;
    }

    static Fault tooLarge(long line) {
        return new Fault(
                line,
                "the row is larger than %s. Shorten it, or look for a quote that is never closed."
                        .formatted(Sizes.format(KeyValue.MAX_VALUE_BYTES)));
    }

    static Fault unreadable(long line, IOException cause) {
        return new Fault(
                line,
                "the rest cannot be read: %s. The file may be damaged or cut short."
                        .formatted(CommandException.reason(cause)));
    }

    static Fault notText(long line) {
        return new Fault(
                line,
                "the text is not valid UTF-8, or not in the encoding that was named. Give --encoding, as in"
                        + " --encoding windows-1252, or save the file as UTF-8.");
    }

    long line() {
        return line;
    }

    CommandException in(String file) {
        return CommandException.badInput(file + ", line " + line + ": " + getMessage());
    }
}
