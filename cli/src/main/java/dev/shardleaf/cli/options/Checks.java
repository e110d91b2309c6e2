package dev.shardleaf.cli.options;

import dev.shardleaf.cli.console.CommandException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The checks of options that several commands have. */
public final class Checks {
    private Checks() {}

    public static void range(String option, int value, int min, int max) {
        if (value < min || value > max) {
            throw CommandException.badInput(
                    "%s is %s. Give a number from %s to %s.".formatted(option, value, min, max));
        }
    }

    /** Refuses a {@code --dir} that is neither a directory nor a path at which one can be created. */
    public static void directoryToWrite(Path directory) {
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw CommandException.badInput(
                    "--dir %s is not a directory. Name one, or a new path.".formatted(directory));
        }
    }
}
