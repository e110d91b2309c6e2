package dev.shardleaf.cli.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The start of a file as one delimiter would split it. It is read leniently, because a title need not be good CSV. */
final class Sample {
    private static final int MAX_ROWS = 1000;
    private static final int MAX_BROKEN_ROWS = 100;

    /** A record that is not empty. */
    record Line(long number, List<String> fields, boolean afterEmptyRow) {
        static boolean isComment(String text) {
            return text.startsWith("#") || text.startsWith("//");
        }

        boolean isComment() {
            return isComment(fields.get(0));
        }

        /** Spreadsheets pad a title with empty fields, so the count of fields does not give it away. */
        long filled() {
            return fields.stream().filter(field -> !field.isBlank()).count();
        }

        boolean isSplit() {
            return fields.size() > 1;
        }

        boolean names(String column) {
            return fields.stream().anyMatch(field -> Columns.sameName(field, column));
        }
    }

    private final char delimiter;
    private final List<Line> lines = new ArrayList<>();
    private final List<Line> rows;
    private boolean afterEmptyRow;
    private int width = 1;
    private int rowsOfThatWidth;

    Sample(String head, long firstLine, char delimiter, boolean quoted) {
        this.delimiter = delimiter;
        read(head.lines().toList(), firstLine, quoted ? Quoting.CERTAIN : Quoting.NONE);
        List<Line> uncommented =
                lines.stream().filter(line -> !line.isComment()).toList();
        rows = uncommented.isEmpty() ? lines : uncommented;
        var counts = new TreeMap<Integer, Integer>();
        rows.stream()
                .filter(Line::isSplit)
                .forEach(row -> counts.merge(row.fields().size(), 1, Integer::sum));
        counts.forEach((fields, count) -> {
            if (count >= rowsOfThatWidth) {
                width = fields;
                rowsOfThatWidth = count;
            }
        });
    }

    char delimiter() {
        return delimiter;
    }

    List<Line> lines() {
        return lines;
    }

    /** Returns the commonest number of fields among the rows that the delimiter splits, or 1 if there are none. */
    int width() {
        return width;
    }

    /** Returns the share of the rows that have that number of fields. */
    double regularity() {
        return rows.isEmpty() ? 0 : (double) rowsOfThatWidth / rows.size();
    }

    /** Returns how many columns there are at least, though the first row may leave some out. */
    int leastWidth() {
        return regularity() >= 0.5 && rows.get(0).isSplit() ? width : 1;
    }

    boolean isPlausible() {
        return regularity() >= 0.5 || (!rows.isEmpty() && rows.get(0).isSplit());
    }

    /** Returns whether this makes a table of several columns, one of which has the name. */
    boolean splitsOff(String column) {
        return lines.stream().anyMatch(line -> line.isSplit() && line.names(column))
                && (isPlausible() || rows.get(rows.size() - 1).isSplit());
    }

    /** A wrong delimiter cuts through quoted fields, and so leaves their quotes in the text. */
    boolean leavesQuotes() {
        return rows.stream().flatMap(row -> row.fields().stream()).anyMatch(field -> field.contains("\""));
    }

    /** A line with misplaced quotes is split as if they were characters, and the reading goes on below it. */
    private void read(List<String> text, long firstLine, Quoting quoting) {
        int next = 0;
        for (int broken = 0; broken < MAX_BROKEN_ROWS; broken++) {
            String rest = String.join("\n", text.subList(next, text.size()));
            try {
                for (CsvRecord record : quoting.reader(delimiter).ofCsvRecord(rest)) {
                    add(firstLine + next, record.getFields());
                    next += (int)
                            (String.join("", record.getFields()) + " ").lines().count();
                    if (lines.size() >= MAX_ROWS) {
                        break;
                    }
                }
                return;
            } catch (CsvParseException e) {
                add(firstLine + next, List.of(text.get(next++).split(Pattern.quote("" + delimiter), -1)));
            }
        }
    }

    private void add(long number, List<String> fields) {
        var line = new Line(number, fields, afterEmptyRow);
        afterEmptyRow = line.filled() == 0;
        if (!afterEmptyRow) {
            lines.add(line);
        }
    }
}
