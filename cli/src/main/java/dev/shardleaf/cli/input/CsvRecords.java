package dev.shardleaf.cli.input;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CloseableIterator;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.data.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Splits a CSV file into records of fields, skipping empty lines. Knows nothing of headers or keys. */
final class CsvRecords implements AutoCloseable {
    static final String TOO_LARGE = "the row is larger than %s. Shorten it, or look for a quote that is never closed."
            .formatted(Sizes.format(Row.MAX_VALUE_BYTES));

    private static final int MAX_FIELDS = 16_384;
    /** Bounds the heap. It leaves room for a row at the limit with a key and with every character an escaped quote. */
    private static final int MAX_CHARS = 2 * Row.MAX_VALUE_BYTES + (1 << 16);

    private final Path file;
    private final CloseableIterator<List<String>> records;
    private long line;

    CsvRecords(Path file, char delimiter) {
        this.file = file;
        try {
            records = CsvReader.builder()
                    .fieldSeparator(delimiter)
                    .allowUnclosedQuote(false)
                    .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .maxBufferSize(MAX_CHARS)
                    .build(new FieldCollector(), new Utf8Reader(Files.newByteChannel(file)))
                    .iterator();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Returns the next record's fields, or null after the last. */
    @Nullable
    List<String> next() {
        try {
            return records.hasNext() ? records.next() : null;
        } catch (UncheckedIOException e) {
            IOException cause = Objects.requireNonNull(e.getCause());
            throw cause instanceof CharacterCodingException ? notUtf8() : unreadable(cause);
        } catch (CsvParseException e) {
            throw e.getCause() instanceof CommandException refusal ? refusal : fault(explain(e));
        }
    }

    /** Returns the line on which the current record starts, from 1. */
    long line() {
        return line;
    }

    /** Describes a problem with the current record. */
    CommandException fault(String problem) {
        return CommandException.badInput(file + ", line " + line + ": " + problem);
    }

    CommandException notUtf8() {
        return fault("the text is not valid UTF-8. Save the file as UTF-8 CSV.");
    }

    private CommandException unreadable(IOException e) {
        return CommandException.badInput("Cannot read " + file + ": " + CommandException.reason(e) + ".");
    }

    /** The parser's faults differ only in their wording. */
    private static String explain(CsvParseException e) {
        String message = String.valueOf(e.getMessage());
        if (message.startsWith("Unclosed")) {
            return "a quote is opened and never closed. Close it, and write a quote inside a field as \"\".";
        }
        if (message.startsWith("Unexpected character")) {
            return "text follows a closing quote. Write a quote inside a field as \"\", look for one that is"
                    + " never closed, or give --delimiter if commas do not separate the fields.";
        }
        return message.startsWith("The maximum buffer size") ? TOO_LARGE : message;
    }

    @Override
    public void close() {
        try {
            records.close();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private final class FieldCollector extends AbstractBaseCsvCallbackHandler<List<String>> {
        private final List<String> fields = new ArrayList<>();
        private int chars;

        @Override
        protected void handleBegin(long startingLine) {
            line = startingLine;
            fields.clear();
            chars = 0;
        }

        @Override
        protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
            chars += length;
            if (chars > MAX_CHARS) {
                throw fault(TOO_LARGE);
            }
            if (index == MAX_FIELDS) {
                throw fault("the row has more than %s fields. Use fewer columns.".formatted(Sizes.count(MAX_FIELDS)));
            }
            fields.add(new String(buffer, offset, length));
        }

        @Override
        protected List<String> buildRecord() {
            return List.copyOf(fields);
        }
    }
}
