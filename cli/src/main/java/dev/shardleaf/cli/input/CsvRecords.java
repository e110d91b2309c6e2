package dev.shardleaf.cli.input;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.RecordType;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.internal.threads.Crew;
import java.io.CharArrayReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a block with FastCSV, and takes its fields as ranges of characters, so that no row allocates. Lines may end
 * with LF, CRLF or CR, in any mix. Empty lines, lines of spaces and rows of blank fields are skipped.
 */
final class CsvRecords extends CsvCallbackHandler<Void> {
    /** Several words, fields that another delimiter separates, or a rule or fence without a letter or digit. */
    private static final Pattern UNLIKE_A_KEY = Pattern.compile("\\S\\s+\\S|[,;|]|^[^\\p{L}\\p{N}]+$");

    /** What FastCSV's buffer needs beyond a field. Its limit keeps it from doubling past the size of the block. */
    private static final int SPARE_CHARS = 16 << 10;

    private final Block block;
    private final int width;
    private final StrayQuotes quotes;
    private final Consumer<Fields> consumer;
    private final Fields fields = new Fields();
    private boolean filled;
    private int count;

    CsvRecords(Block block, Consumer<Fields> consumer) {
        this.block = block;
        this.consumer = consumer;
        width = block.dialect().columns().size();
        quotes = new StrayQuotes(block.dialect());
    }

    static boolean isUnclosed(CsvParseException e) {
        return String.valueOf(e.getMessage()).startsWith("Unclosed");
    }

    /** Returns the fields of a block of one record, which may be the header, or null if it is empty. */
    static @Nullable List<String> fieldsOf(Block block) {
        var texts = new ArrayList<String>();
        new CsvRecords(block, record -> {
                    texts.addAll(record.texts());
                    new StrayQuotes(block.dialect().with(texts)).check(record);
                })
                .read();
        return texts.isEmpty() ? null : texts;
    }

    /** Hands each record that is not empty to the consumer, and returns how many there were. */
    int read() {
        Dialect dialect = block.dialect();
        try {
            dialect.quoting()
                    .reader(dialect.delimiter())
                    .maxBufferSize(block.length() + SPARE_CHARS)
                    .build(this, new CharArrayReader(block.chars(), 0, block.length()))
                    .forEach(none -> {});
            return count;
        } catch (CsvParseException e) {
            if (e.getCause() != null) {
                throw Crew.rethrow(e.getCause()); // FastCSV wraps whatever the methods below throw.
            }
            throw new Fault(
                    fields.line(),
                    isUnclosed(e)
                            ? "a quote is opened and never closed. Close it, and write a quote inside a field as \"\";"
                                    + " or give --no-quotes if quotes are only characters."
                            : "text follows a closing quote. Write a quote inside a field as \"\", and look for one that is"
                                    + " never closed; or give --delimiter, or --no-quotes if quotes are only characters.");
        }
    }

    /**
     * A row may leave out its last columns, but a truncated file or a note must not pass for such a row. So a short row
     * is an error if it ends the file without a line break, starts like a comment, or is a single field that matches
     * {@link #UNLIKE_A_KEY}.
     */
    private void checkShortRow() {
        if (fields.line() == block.unendedLine()) {
            throw new Fault(
                    fields.line(),
                    ("the last row has %s of %s fields and no line end, so the file may be cut short. Get the whole file,"
                                    + " or end the line if the row is complete.")
                            .formatted(fields.count(), width));
        }
        String first = fields.count() == 1 || fields.holds('#') || fields.holds('/') ? fields.text(0) : "";
        if (Sample.Line.isComment(first)
                || (fields.count() == 1 && UNLIKE_A_KEY.matcher(first).find())) {
            throw new Fault(
                    fields.line(),
                    "%s may be a note, or a row that leaves out its last columns. Remove the line, or give it all %s fields."
                            .formatted(Text.quote(first), width));
        }
    }

    @Override
    protected void beginRecord(long lineInBlock) {
        fields.begin(block.firstLine() + lineInBlock - 1);
        filled = false;
    }

    @Override
    protected void addField(char[] text, int offset, int length, boolean quoted) {
        if (!fields.set(fields.add(), text, offset, length)) {
            throw Fault.notText(fields.line());
        }
        // Editors leave lines of spaces. In quotes, spaces are meant.
        for (int at = offset; !filled && at < offset + length; at++) {
            filled = quoted || (text[at] != ' ' && text[at] != '\t');
        }
    }

    @Override
    protected @Nullable Void buildRecord() {
        if (filled) {
            quotes.check(fields);
            if (fields.count() < width) {
                checkShortRow();
            }
            consumer.accept(fields);
            count++;
        }
        return null;
    }

    @Override
    protected RecordType getRecordType() {
        return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
        return fields.count();
    }

    @Override
    protected void setEmpty() {}

    @Override
    protected void setComment(char[] text, int offset, int length) {}
}
