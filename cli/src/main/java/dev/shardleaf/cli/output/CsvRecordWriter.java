package dev.shardleaf.cli.output;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Writes CSV. Unless it is raw, an apostrophe goes before each cell that a spreadsheet would run as a formula: one that
 * starts with a tab or a carriage return, or with one of {@code = + - @} after any spaces. Plain negative numbers are
 * left alone.
 */
final class CsvRecordWriter implements RecordWriter {
    /** Some spreadsheets skip white space before they look for a formula's first character. */
    private static final Pattern FORMULA_START = Pattern.compile("[\\t\\r]|\\s*+[=+\\-@]");

    private static final Pattern NEGATIVE_NUMBER = Pattern.compile(" *+-(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)? *+");

    private final CsvWriter csv;
    private final boolean raw;

    CsvRecordWriter(Writer out, boolean raw) {
        csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).bufferSize(0).build(out);
        this.raw = raw;
    }

    @Override
    public void write(List<String> fields) throws IOException {
        try {
            csv.writeRecord(
                    raw ? fields : fields.stream().map(CsvRecordWriter::asText).toList());
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static String asText(String cell) {
        boolean formula = FORMULA_START.matcher(cell).lookingAt()
                && !NEGATIVE_NUMBER.matcher(cell).matches();
        return formula ? "'" + cell : cell;
    }
}
