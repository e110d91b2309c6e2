package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.input.Sample.Line;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds a CSV file's header below any titles and comments. Where a line could be either, it asks. */
final class Preamble {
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
            return lines.get(byShape()).number();
        }
        int header = byName(keyColumn);
        return lines.get(header < 0 ? belowTitles() : header).number(); // A missing key is reported with the columns.
    }

    /** The header is the first line that names the key, unless that is itself a title or comment above one that does. */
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
        if (!found.afterEmptyRow() && !allAbove(header, line -> line.isComment() || line.filled() < found.filled())) {
            throw doubt(header);
        }
        return header;
    }

    /** Without a name to go by, only comments are passed over, and titles that an empty row sets off. */
    private int byShape() {
        int header = belowTitles();
        boolean clear = allAbove(header, line -> line.fields().size() != width || line.filled() < width)
                && (lines.get(header).afterEmptyRow() || allAbove(header, Line::isComment));
        if (!clear) {
            throw doubt(header);
        }
        int full = indexOf(line -> line.filled() == width && !line.isComment());
        if (full > header && hasUnnamedColumn(lines.get(header))) {
            throw doubt(full);
        }
        return header;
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

    private Fault doubt(int likely) {
        long first = lines.get(0).number();
        long header = lines.get(likely).number();
        return new Fault(
                first,
                ("%s may start the header, or be a title above it. Give --skip-lines %d if the header is on line %d,"
                                + " or --skip-lines %d if it is this line.")
                        .formatted(Text.quote(lines.get(0).fields().get(0)), header - 1, header, first - 1));
    }
}
