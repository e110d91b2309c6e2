package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds columns by what the user or a table calls them. */
final class Columns {
    private Columns() {}

    static boolean isNumber(String column) {
        return column.matches("\\d{1,9}");
    }

    /** Ignores letter case and surrounding spaces. */
    static boolean sameName(String a, String b) {
        return a.strip().equalsIgnoreCase(b.strip());
    }

    /** Counts the names or fields up to the last that is not blank. */
    static int filledWidth(List<String> texts) {
        int width = texts.size();
        while (width > 0 && texts.get(width - 1).isBlank()) {
            width--;
        }
        return width;
    }

    /** Tries the exact name, then the name without regard to case and surrounding spaces, then the number. */
    static int findKey(List<String> columns, InputOptions options, long line) {
        String key = options.keyColumn();
        int[] matches = indexesOf(columns, key::equals);
        if (matches.length == 0) {
            matches = indexesOf(columns, name -> sameName(name, key));
        }
        if (matches.length > 1) {
            throw new Fault(
                    line,
                    "columns %s and %s are both named %s. Give --key the number of one of them."
                            .formatted(matches[0] + 1, matches[1] + 1, Text.quote(key)));
        }
        if (matches.length == 1) {
            return matches[0];
        }
        int number = isNumber(key) ? Integer.parseInt(key) : 0;
        if (number < 1 || number > columns.size()) {
            throw new Fault(
                    line,
                    ("there is no column %s. Give --key a number from 1 to %s%s. If these are not the file's columns,"
                                    + " give --skip-lines or --delimiter.")
                            .formatted(
                                    Text.quote(key),
                                    columns.size(),
                                    options.hasHeader() ? ", or one of " + Text.quoteAll(columns) : ""));
        }
        return number - 1;
    }

    /**
     * Returns where each wanted name stands among the columns, or null unless those are the same names in any order.
     * Columns without a name may be added or left out at the end.
     */
    static int @Nullable [] match(List<String> wanted, List<String> columns) {
        if (filledWidth(columns) > wanted.size()) {
            return null;
        }
        var left = new ArrayList<@Nullable String>();
        for (int i = 0; i < wanted.size(); i++) {
            left.add(i < columns.size() ? columns.get(i) : "");
        }
        int[] places = new int[wanted.size()];
        for (int i = 0; i < places.length; i++) {
            String name = wanted.get(i);
            places[i] = left.indexOf(name);
            for (int at = 0; places[i] < 0 && at < left.size(); at++) {
                String other = left.get(at);
                places[i] = other != null && sameName(name, other) && !wanted.contains(other) ? at : -1;
            }
            if (places[i] < 0) {
                return null;
            }
            left.set(places[i], null);
        }
        return places;
    }

    private static int[] indexesOf(List<String> columns, Predicate<String> wanted) {
        return IntStream.range(0, columns.size())
                .filter(i -> wanted.test(columns.get(i)))
                .toArray();
    }
}
