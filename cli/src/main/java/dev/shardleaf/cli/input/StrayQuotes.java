package dev.shardleaf.cli.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Tells quotes that enclose a field from quotes that are part of its text, as in {@code "Heavy hinge} and {@code pipe
 * 5"}. Read as a pair, those two would make one field of all the rows between them.
 *
 * <p>Two kinds of quote are doubtful: one with a space outside it, and one that starts a field in a file with tabs or
 * pipes, which many programs write without quoting. Between commas or semicolons, a quote at the very start of a field
 * always encloses it, unless {@code --no-quotes} is given. A quote inside an unquoted field is always text.
 *
 * <p>The first doubtful quote decides for the whole file. A row is called whole if it has the header's columns.
 * Doubtful quotes are text in these cases, and otherwise enclose fields:
 *
 * <ul>
 *   <li>Text follows the closing quote, as in {@code "Heavy" hinge}.
 *   <li>The quote is never closed, and whole rows follow it.
 *   <li>The quotes would join three or more lines, each a whole row of three or more columns, and no nearby row needs
 *       quoting to be whole.
 * </ul>
 */
final class StrayQuotes {
    private final Dialect dialect;
    private final Quoting quoting;
    private final Pattern delimiter;
    private final List<String> columns;
    private final int namedWidth;

    StrayQuotes(Dialect dialect) {
        this.dialect = dialect;
        quoting = dialect.quoting();
        delimiter = Pattern.compile(String.valueOf(dialect.delimiter()), Pattern.LITERAL);
        columns = dialect.columns();
        namedWidth = Columns.filledWidth(columns);
    }

    /** Settles a file's quoting, from text that starts with the first record whose quotes are open to doubt. */
    Quoting settle(String text) {
        Quoting stray = dialect.isOftenUnquoted() ? Quoting.UNLIKELY : Quoting.STRICT;
        var records = new ArrayList<List<String>>();
        try {
            Quoting.CERTAIN.reader(dialect.delimiter()).ofCsvRecord(text).forEach(r -> records.add(r.getFields()));
        } catch (CsvParseException e) {
            if (records.isEmpty()) {
                return CsvRecords.isUnclosed(e) && mayBeCutShort(text) ? Quoting.LIKELY : stray;
            }
        }
        if (records.stream().anyMatch(record -> isWhole(record) && wholeLines(record) == 0)) {
            return Quoting.CERTAIN;
        }
        // A real field may well have two lines that look like rows, or one delimiter in each line, but hardly more.
        long lines = join(records.get(0)).lines().count();
        return lines > 2 && namedWidth > 2 && wholeLines(records.get(0)) == lines ? stray : Quoting.LIKELY;
    }

    /**
     * Refuses a record that contradicts the decision. Where quotes are only likely to enclose fields, that is a quoted
     * field that would hide whole rows. Where they are taken as text, it is a row that has a quote and is not whole.
     */
    void check(Fields fields) {
        if ((quoting == Quoting.LIKELY && hidesRows(fields)) || (quoting == Quoting.UNLIKELY && isSplitField(fields))) {
            throw new Fault(
                    fields.line(),
                    "it is unclear whether the quotes enclose a field or are part of the text. Give --no-quotes if they"
                            + " are only characters, or --quotes if they enclose fields.");
        }
    }

    /** Only a field with a delimiter in it can hide a row, unless a row needs none. */
    private boolean hidesRows(Fields fields) {
        return (namedWidth == 1 ? fields.holds('\n') || fields.holds('\r') : fields.holds(dialect.delimiter()))
                && wholeLines(fields.texts()) > (isWhole(fields.texts()) ? 1 : 0);
    }

    private boolean isSplitField(Fields fields) {
        return fields.count() != columns.size() && fields.holds('"') && !isWhole(fields.texts());
    }

    /** A quote that is never closed is a character only if whole rows go on after it. */
    private boolean mayBeCutShort(String text) {
        return (text.indexOf('\n') < 0 && text.indexOf('\r') < 0)
                || !text.lines().filter(line -> !line.isBlank()).limit(2).allMatch(this::isWhole);
    }

    /** Returns how many whole rows a record would be if its quotes were characters. */
    private long wholeLines(List<String> record) {
        return join(record).lines().filter(this::isWhole).count();
    }

    private String join(List<String> record) {
        return String.join(delimiter.pattern(), record);
    }

    private boolean isWhole(String line) {
        return isWhole(List.of(delimiter.split(line, -1)));
    }

    private boolean isWhole(List<String> fields) {
        return columns.isEmpty() || (fields.size() >= namedWidth && Columns.filledWidth(fields) <= columns.size());
    }
}
