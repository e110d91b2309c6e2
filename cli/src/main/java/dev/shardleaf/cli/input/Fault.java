package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.data.Row;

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
                        .formatted(Sizes.format(Row.MAX_VALUE_BYTES)));
    }

    long line() {
        return line;
    }

    CommandException in(String file) {
        return CommandException.badInput(file + ", line " + line + ": " + getMessage());
    }
}
