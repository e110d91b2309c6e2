package dev.shardleaf.cli.output;

import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file that rows will be written to. */
public final class OutputFile {
    private final TextFile file;
    private final Layout layout;
    private final RecordFormat format;
    private final boolean raw;

    private OutputFile(TextFile file, Layout layout, RecordFormat format, boolean raw) {
        this.file = file;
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
        return new OutputFile(TextFile.checked(path, "--out", input), layout, format, raw);
    }

    public TextFile file() {
        return file;
    }

    /** Writes every row that {@code producer} hands to the consumer it is given, from one thread at a time. */
    public void write(Consumer<Consumer<KeyValue>> producer) {
        file.write(out -> {
            RecordWriter records = format.begin(out, layout, raw);
            producer.accept(row -> {
                try {
                    records.write(layout.decode(row));
                } catch (IOException e) {
                    throw file.failure(e);
                }
            });
        });
    }
}
