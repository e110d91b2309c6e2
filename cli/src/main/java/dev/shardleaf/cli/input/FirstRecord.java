package dev.shardleaf.cli.input;

import static java.util.stream.Collectors.joining;

import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Layout.KeyType;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Works out a file's columns and key from its first record, and refuses a file that would be misread. */
final class FirstRecord {
    private static final int MAX_LISTED_COLUMNS = 20;
    private static final List<Character> OTHER_DELIMITERS = List.of(';', '\t', '|');

    private final CsvRecords records;
    private final List<String> fields;
    private final CsvOptions options;

    FirstRecord(CsvRecords records, List<String> fields, CsvOptions options) {
        this.records = records;
        this.fields = fields;
        this.options = options;
    }

    Layout layout() {
        refuseUtf16();
        refusePreamble();
        if (options.delimiter() == null) {
            refuseOtherDelimiter();
        }
        List<String> columns = options.hasHeader()
                ? fields
                : IntStream.rangeClosed(1, fields.size())
                        .mapToObj(Integer::toString)
                        .toList();
        return new Layout(columns, options.hasHeader(), findKey(columns), KeyType.TEXT);
    }

    /** Without a byte order mark, UTF-16 is often valid UTF-8 that is half zeros. */
    private void refuseUtf16() {
        if (options.hasHeader() && fields.get(0).indexOf(0) >= 0) {
            throw records.notUtf8();
        }
    }

    /** Spreadsheets pad a title with empty fields, so the count of fields does not give it away. */
    private void refusePreamble() {
        boolean delimiterHint = fields.get(0).matches("sep=.?");
        boolean title = options.hasHeader()
                && fields.size() > 1
                && fields.stream().skip(1).allMatch(String::isEmpty);
        if (delimiterHint || title) {
            throw records.fault("%s looks like a line above the header. Remove it, or name the columns."
                    .formatted(Text.quote(fields.get(0))));
        }
    }

    private void refuseOtherDelimiter() {
        for (char other : OTHER_DELIMITERS) {
            if (fields.size() == 1 && fields.get(0).indexOf(other) >= 0) {
                String name = other == '\t' ? "tab" : "'" + other + "'";
                throw records.fault(("the fields seem to be separated by %s, not by commas. Give --delimiter %s,"
                                + " or --delimiter ',' to read each line as one field.")
                        .formatted(name, name));
            }
        }
    }

    /** Tries the exact name, then the name in any letter case and without spaces round it, then the number. */
    private int findKey(List<String> columns) {
        String key = options.keyColumn();
        int[] matches = indexesOf(columns, key::equals);
        if (matches.length == 0) {
            matches = indexesOf(columns, name -> name.strip().equalsIgnoreCase(key.strip()));
        }
        if (matches.length > 1) {
            throw records.fault("columns %s and %s are both named %s. Give --key the number of one of them."
                    .formatted(matches[0] + 1, matches[1] + 1, Text.quote(key)));
        }
        if (matches.length == 1) {
            return matches[0];
        }
        int number = key.matches("\\d{1,9}") ? Integer.parseInt(key) : 0;
        if (number < 1 || number > columns.size()) {
            throw records.fault("there is no column %s. Give --key a number from 1 to %s%s."
                    .formatted(Text.quote(key), columns.size(), options.hasHeader() ? ", or one of " + names() : ""));
        }
        return number - 1;
    }

    private String names() {
        String more = fields.size() > MAX_LISTED_COLUMNS ? " and so on" : "";
        return fields.stream().limit(MAX_LISTED_COLUMNS).map(Text::quote).collect(joining(", ", "", more));
    }

    private static int[] indexesOf(List<String> columns, Predicate<String> wanted) {
        return IntStream.range(0, columns.size())
                .filter(i -> wanted.test(columns.get(i)))
                .toArray();
    }
}
