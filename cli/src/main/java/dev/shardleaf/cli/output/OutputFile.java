package dev.shardleaf.cli.output;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file that rows will be written to. */
public final class OutputFile {
    private final Path path;
    private final Layout layout;
    private final RecordFormat format;
    private final boolean raw;

    private OutputFile(Path path, Layout layout, RecordFormat format, boolean raw) {
        this.path = path;
        this.layout = layout;
        this.format = format;
        this.raw = raw;
    }

    /** Like the other {@code checked}, in the format that the name implies. */
    public static OutputFile checked(Path path, @Nullable Path input, Layout layout, boolean raw) {
        return checked(path, input, layout, RecordFormat.of(path), raw);
    }

    /** Refuses now whatever would stop the file from being written after the work is done. Changes nothing. */
    public static OutputFile checked(Path path, @Nullable Path input, Layout layout, RecordFormat format, boolean raw) {
        var file = new OutputFile(path, layout, format, raw);
        try {
            file.checkWhatIsThere(input);
            new AtomicFile(path).close();
        } catch (IOException e) {
            throw file.refusal(CommandException.reason(e));
        }
        format.check(layout, path);
        return file;
    }

    public Path path() {
        return path;
    }

    /** Writes every row that {@code producer} hands to the consumer it is given, from one thread at a time. */
    public void write(Consumer<Consumer<Row>> producer) {
        try (var file = new AtomicFile(path)) {
            RecordWriter records = format.begin(file.writer(), layout, raw);
            producer.accept(row -> {
                try {
                    records.write(layout.decode(row));
                } catch (IOException e) {
                    throw failure(e);
                }
            });
            file.commit();
        } catch (IOException e) {
            throw failure(e);
        }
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
        return CommandException.badInput("Cannot write %s: %s. Choose another --out.".formatted(path, reason));
    }

    private CommandException failure(IOException e) {
        return CommandException.failed(
                "Cannot write %s: %s. It was left as it was.".formatted(path, CommandException.reason(e)));
    }
}
