package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** The start of a file as one delimiter would split it. It is read leniently, because a title need not be good CSV. */
final class Sample {
    private static final int MAX_ROWS = 1000;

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
    private int width = 1;
    private int rowsOfThatWidth;

    Sample(String head, long firstLine, char delimiter, boolean quoted) {
        this.delimiter = delimiter;
        read(head, firstLine, quoted);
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

    private void read(String head, long firstLine, boolean quoted) {
        var parser = new CsvParser(new Dialect(false, delimiter, quoted), false);
        parser.start(Block.of(head.getBytes(UTF_8), firstLine));
        try {
            for (long nextLine = firstLine; lines.size() < MAX_ROWS && parser.next(); ) {
                var line = new Line(parser.fields.line(), parser.fields.texts(), parser.fields.line() > nextLine);
                if (line.filled() > 0) {
                    lines.add(line);
                    nextLine = parser.line;
                }
            }
        } catch (Fault tooManyFields) {
            // The sample ends here. If the delimiter is the right one, the fault comes again when the rows are read.
        }
    }
}
