package dev.shardleaf.cli.output;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Row;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file that rows will be written to: as JSON Lines if its name ends in {@code .jsonl}, and otherwise as CSV. */
public final class OutputFile {
    private final Path path;
    private final Layout layout;
    private final boolean raw;

    private OutputFile(Path path, Layout layout, boolean raw) {
        this.path = path;
        this.layout = layout;
        this.raw = raw;
    }

    /** Refuses now whatever would stop the file from being written after the work is done. Changes nothing. */
    public static OutputFile checked(Path path, @Nullable Path input, Layout layout, boolean raw) {
        var file = new OutputFile(path, layout, raw);
        try {
            file.checkWhatIsThere(input);
            new AtomicFile(path).close();
        } catch (IOException e) {
            throw file.refusal(CommandException.reason(e));
        }
        if (file.isJsonLines()) {
            file.checkNamesDiffer();
        }
        return file;
    }

    public Path path() {
        return path;
    }

    /** Writes every row that {@code producer} hands to the consumer it is given, from one thread at a time. */
    public void write(Consumer<Consumer<Row>> producer) {
        try (var file = new AtomicFile(path)) {
            RecordWriter records = begin(file.writer());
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

    private RecordWriter begin(Writer out) throws IOException {
        if (isJsonLines()) {
            return new JsonLinesWriter(out, layout.columns());
        }
        var csv = new CsvRecordWriter(out, raw);
        if (layout.hasHeader()) {
            csv.write(layout.columns());
        }
        return csv;
    }

    private boolean isJsonLines() {
        return path.toString().toLowerCase(Locale.ROOT).endsWith(".jsonl");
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

    /** JSON readers keep only one of two fields with the same name. */
    private void checkNamesDiffer() {
        var names = new HashSet<String>();
        for (String name : layout.columns()) {
            if (!names.add(name)) {
                throw CommandException.badInput(
                        "Cannot write %s: the header line names two columns %s. Rename one, or write CSV."
                                .formatted(path, Text.quote(name)));
            }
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
