package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.input.Sample.Line;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds a CSV file's header below any titles and comments. A comment starts with {@code #} or {@code //}. A title has
 * only its first field filled, in a table of several columns. Below the header, and with {@code --no-header}, such
 * lines are rows if they have every field.
 *
 * <p>Where two lines could each be the header, the load fails and asks for {@code --skip-lines}.
 */
final class Preamble {
    /** A number, a date or a time. */
    private static final Pattern FIGURE = Pattern.compile(" *[-+]?\\d[-\\d.,:/ ]*");

    private final List<Line> lines;
    private final int width;

    /** The sample must have a line. */
    Preamble(Sample sample) {
        lines = sample.lines();
        width = sample.width();
    }

    /** Returns the number of the header's line. */
    long headerLine(String keyColumn) {
        if (Columns.isNumber(keyColumn)) {
            Line header = lines.get(byShape());
            checkIsNoRow(header, Integer.parseInt(keyColumn) - 1);
            return header.number();
        }
        int header = byName(keyColumn);
        return lines.get(header < 0 ? belowTitles() : header).number(); // A missing key is reported with the columns.
    }

    /**
     * Finds the header when {@code --key} is a name. It is the first line with that name, unless that line is a title
     * or comment above another that has the name. The header is in doubt in these cases:
     *
     * <ul>
     *   <li>A line above it has as many filled fields, and is neither a comment nor separated from it by an empty row.
     *   <li>A later line has the name too, and follows an empty row, fills columns that this line leaves unnamed, or
     *       heads a narrower table.
     * </ul>
     */
    private int byName(String key) {
        int header = indexOf(line -> line.names(key));
        if (header < 0) {
            return header;
        }
        int below = belowTitles();
        if (header < below && lines.get(below).names(key)) {
            return below;
        }
        Line found = lines.get(header);
        for (int later = header + 1; later < lines.size(); later++) {
            // Notes above a table, such as "Date,2024-01-31", often share a word with its header.
            Line line = lines.get(later);
            if (line.names(key)
                    && (startsBlock(later)
                            || isWideTitle(found, line)
                            || (hasUnnamedColumn(found) && line.filled() > found.filled()))) {
                throw doubt(header, later);
            }
        }
        if (!startsBlock(header) && !allAbove(header, line -> line.isComment() || line.filled() < found.filled())) {
            throw doubt(0, header);
        }
        return header;
    }

    /**
     * Finds the header when {@code --key} is a number. It is the first line below any comments, and below any titles
     * that an empty row follows. The header is in doubt in these cases:
     *
     * <ul>
     *   <li>A title stands directly above the table, or a comment is as wide as the header.
     *   <li>A column after the first has no name.
     *   <li>The next line has no numbers or dates, and follows an empty row or heads a narrower table.
     * </ul>
     */
    private int byShape() {
        int header = belowTitles();
        Line found = lines.get(header);
        boolean clear = allAbove(header, line -> line.fields().size() != width || line.filled() < found.filled())
                && (found.afterEmptyRow() || allAbove(header, Line::isComment));
        if (!clear) {
            throw doubt(0, header);
        }
        int full = indexOf(line -> line.filled() == width && !line.isComment());
        if (full > header && hasUnnamedColumn(found)) {
            throw doubt(header, full);
        }
        Line next = lines.get(Math.min(header + 1, lines.size() - 1));
        if ((startsBlock(header + 1) && couldBeHeader(next)) || isWideTitle(found, next)) {
            throw doubt(header, header + 1);
        }
        return header;
    }

    /**
     * Refuses a header whose key column is named by a number or a date. The user may have forgotten
     * {@code --no-header}, and the first row would be lost.
     */
    private static void checkIsNoRow(Line header, int keyIndex) {
        String name = keyIndex >= 0 && keyIndex < header.fields().size()
                ? header.fields().get(keyIndex)
                : "";
        if (FIGURE.matcher(name).matches()) {
            String skip = "--skip-lines " + (header.number() - 1);
            throw new Fault(
                    header.number(),
                    "%s looks more like a key than a column's name. Give %s if this line is a row, or %s if it is the header."
                            .formatted(
                                    Text.quote(name),
                                    header.number() == 1 ? "--no-header" : "--no-header " + skip,
                                    skip));
        }
    }

    /** Returns whether an empty row sets a line off. That says nothing in a file that has one after every line. */
    private boolean startsBlock(int index) {
        return index + 1 < lines.size()
                && lines.get(index).afterEmptyRow()
                && !lines.get(index + 1).afterEmptyRow();
    }

    /** A title with many commas would pass for a header whose rows leave out its last columns. */
    private boolean isWideTitle(Line line, Line below) {
        return line.filled() > width && couldBeHeader(below);
    }

    private boolean couldBeHeader(Line line) {
        return line.filled() == width && line.fields().stream().noneMatch(FIGURE.asMatchPredicate());
    }

    private int belowTitles() {
        return Math.max(0, indexOf(line -> !line.isComment() && !isTitle(line)));
    }

    private boolean isTitle(Line line) {
        return width > 1 && line.filled() == 1 && !line.fields().get(0).isBlank();
    }

    /** Data frames are saved with their first column unnamed. */
    private static boolean hasUnnamedColumn(Line header) {
        return header.fields().stream().skip(1).anyMatch(String::isBlank);
    }

    private boolean allAbove(int index, Predicate<Line> test) {
        return lines.subList(0, index).stream().allMatch(test);
    }

    private int indexOf(Predicate<Line> test) {
        return IntStream.range(0, lines.size())
                .filter(i -> test.test(lines.get(i)))
                .findFirst()
                .orElse(-1);
    }

    private Fault doubt(int upper, int lower) {
        long first = lines.get(upper).number();
        long header = lines.get(lower).number();
        return new Fault(
                first,
                ("%s may start the header, or be a title above it. Give --skip-lines %d if the header is on line %d,"
                                + " or --skip-lines %d if it is this line.")
                        .formatted(Text.quote(lines.get(upper).fields().get(0)), header - 1, header, first - 1));
    }
}
