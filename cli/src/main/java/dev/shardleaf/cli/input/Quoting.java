package dev.shardleaf.cli.input;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvReader.CsvReaderBuilder;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;

/** What a quote at the start of a field means. Unless an option says, {@link StrayQuotes} settles that for a file. */
enum Quoting {
    /** It encloses the field, as in RFC 4180, and no quote so far could have meant anything else. */
    UNSETTLED,
    /** As in RFC 4180: after a space it is a character. */
    STRICT,
    /** It encloses the field, and spaces outside the quotes are dropped. */
    CERTAIN,
    /** Like {@link #CERTAIN}, but a record that reads better without quotes is a fault. */
    LIKELY,
    /** Like {@link #NONE}, but a record that reads better with quotes is a fault. */
    UNLIKELY,
    /** It is a character. */
    NONE;

    /** FastCSV must have a quote character. No field starts with the second half of a surrogate pair. */
    private static final char NO_QUOTE = Character.MAX_LOW_SURROGATE;

    boolean encloses() {
        return this != UNLIKELY && this != NONE;
    }

    boolean dropsSpaces() {
        return this == CERTAIN || this == LIKELY;
    }

    /** Returns FastCSV, set to give every record, however many fields it has. */
    CsvReaderBuilder reader(char delimiter) {
        return CsvReader.builder()
                .fieldSeparator(delimiter)
                .quoteCharacter(encloses() ? '"' : NO_QUOTE)
                .trimWhitespacesAroundQuotes(dropsSpaces())
                .allowUnclosedQuote(false)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
    }
}
