package dev.shardleaf.cli.output;

import dev.shardleaf.cli.console.CommandException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** A file that an option names, and that text will be written to, whole or not at all. */
public final class TextFile {
    /** Writes the text. */
    public interface Content {
        void writeTo(Writer out) throws IOException;
    }

    private final Path path;
    private final String option;

    private TextFile(Path path, String option) {
        this.path = path;
        this.option = option;
    }

    /**
     * Refuses a target that cannot be written, is not a regular file or is the input, before any work is done. It
     * changes nothing.
     */
    public static TextFile checked(Path path, String option, @Nullable Path input) {
        var file = new TextFile(path, option);
        try {
            file.checkWhatIsThere(input);
            new AtomicFile(path).close();
        } catch (IOException e) {
            throw file.refusal(CommandException.reason(e));
        }
        return file;
    }

    public Path path() {
        return path;
    }

    /** Refuses to be the file that another option names, by whatever path. */
    public void checkIsNot(TextFile other) {
        try {
            if (realPath().equals(other.realPath())) {
                throw refusal("it is the " + other.option + " file");
            }
        } catch (IOException e) {
            throw refusal(CommandException.reason(e));
        }
    }

    public void write(Content content) {
        try (var file = new AtomicFile(path)) {
            content.writeTo(file.writer());
            file.commit();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    CommandException failure(IOException e) {
        return CommandException.failed(
                "Cannot write %s: %s. It was left as it was.".formatted(path, CommandException.reason(e)));
    }

    private Path realPath() throws IOException {
        return Files.exists(path)
                ? path.toRealPath()
                : path.toAbsolutePath().resolveSibling("").toRealPath().resolve(path.getFileName());
    }

    private void checkWhatIsThere(@Nullable Path input) throws IOException {
        BasicFileAttributes existing;
        try {
            existing = Files.readAttributes(path, BasicFileAttributes.class);
        } catch (NoSuchFileException e) {
            if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
                throw refusal("it is a link to nothing");
            }
            return;
        }
        if (!existing.isRegularFile()) {
            throw refusal(existing.isDirectory() ? "it is a directory" : "it is not a regular file");
        }
        if (input != null && Files.isSameFile(path, input)) {
            throw refusal("it is the input file");
        }
        if (!Files.isWritable(path)) {
            throw refusal("it is read-only");
        }
    }

    private CommandException refusal(String reason) {
        return CommandException.badInput("Cannot write %s: %s. Choose another %s.".formatted(path, reason, option));
    }
}
