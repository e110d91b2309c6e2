package dev.shardleaf.cli.directory;

import dev.shardleaf.ShardleafException;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.StopHook;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The {@code --to} of a command that makes a new directory. */
final class CopyTarget {
    private static final int DELETION_ROUNDS = 100;

    @Option(
            names = "--to",
            paramLabel = "DIR",
            required = true,
            description = "A new or empty directory, outside --dir.")
    Path path = Path.of("");

    /** Refuses a target that cannot be filled. Changes nothing. */
    void check(DirectoryCommand command) {
        command.checkOutside(path, "--to");
        if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        try (Stream<Path> files = Files.list(path)) {
            if (files.anyMatch(file -> !file.endsWith("lost+found"))) {
                throw CommandException.badInput(
                        "%s is not empty. Give --to a new or an empty directory.".formatted(path));
            }
        } catch (IOException e) {
            throw CommandException.badInput(
                    "%s is not a directory that can be read. Choose another --to.".formatted(path));
        }
    }

    /** Runs the filler. If that fails or is stopped, the directory is removed again, unless it existed before. */
    <T> T fill(Progress progress, Function<Path, T> filler) {
        boolean isNew = !Files.exists(path);
        try (var stop = StopHook.running(() -> progress.say(
                isNew && delete()
                        ? "Stopped. Nothing was copied."
                        : "Stopped. " + path + " may be incomplete: empty it."))) {
            return filler.apply(path);
        } catch (ShardleafException e) {
            if (isNew) {
                path.toFile().delete(); // The store has emptied it.
            }
            throw e;
        }
    }

    /** The copy is still running, and may add a file until the directory is gone. */
    private boolean delete() {
        File folder = path.toFile();
        for (int round = 0; round < DELETION_ROUNDS && folder.exists(); round++) {
            for (File file : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
                file.delete();
            }
            folder.delete();
        }
        return !folder.exists();
    }
}
