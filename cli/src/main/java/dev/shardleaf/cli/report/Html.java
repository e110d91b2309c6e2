package dev.shardleaf.cli.report;

import dev.shardleaf.cli.console.Sizes;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;

/** Small pieces of the page. Every argument is markup already, except for {@link #escape} and {@link #name}. */
public final class Html {
    private Html() {}

    /** Returns a user's text as markup that keeps its spaces, and cannot turn the text around it. */
    public static String name(String text) {
        return "<bdi>" + escape(text) + "</bdi>";
    }

    /** Returns text as markup. Characters that cannot be seen, or that reorder others, are spelled out. */
    static String escape(String text) {
        var html = new StringBuilder();
        text.codePoints().forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> html.append("\\u%04x".formatted(c));
                default -> html.append("&<>\"'".indexOf(c) >= 0 ? "&#" + c + ";" : Character.toString(c));
            }
        });
        return html.toString();
    }

    /** Returns a row of headline figures. */
    public static String tiles(String... tiles) {
        return "<dl class=\"tiles\">" + String.join("", tiles) + "</dl>\n";
    }

    public static String tile(String label, String value) {
        return "<div><dt>" + label + "</dt><dd>" + value + "</dd></div>";
    }

    static String section(String heading, String content) {
        return "<section>\n<h2>" + heading + "</h2>\n" + content + "</section>\n";
    }

    public static String note(String text) {
        return "<p class=\"note\">" + text + "</p>\n";
    }

    static String table(List<String> headings, List<List<String>> rows) {
        return "<div class=\"scroll\"><table>\n" + row("th", headings)
                + rows.stream().map(cells -> row("td", cells)).collect(Collectors.joining()) + "</table></div>\n";
    }

    static String count(long count, String singular) {
        return Sizes.count(count) + " " + singular + (count == 1 ? "" : "s");
    }

    /** Never rounds to none or to all. */
    static String percent(double share) {
        long percent = Math.round(share * 100);
        return percent == 0 && share > 0 ? "&lt;1%" : percent == 100 && share < 1 ? "&gt;99%" : percent + "%";
    }

    /** Returns a number with at most three decimals, and no zeros at their end. */
    static String number(double number) {
        return BigDecimal.valueOf(Math.round(number * 1000), 3)
                .stripTrailingZeros()
                .toPlainString();
    }

    /** Returns a rectangle, as part of an SVG path. */
    static String box(double x, double y, double width, double height) {
        return "M" + Math.round(x) + " " + Math.round(y) + "h" + (Math.round(x + width) - Math.round(x)) + "v"
                + (Math.round(y + height) - Math.round(y)) + "H" + Math.round(x) + "z";
    }

    static String path(String style, CharSequence outline) {
        return outline.isEmpty() ? "" : "<path class=\"" + style + "\" d=\"" + outline + "\"/>\n";
    }

    /** Returns an area that shows a tip under the pointer. */
    static String hover(String outline, String tip) {
        return "<path class=\"tip\" d=\"" + outline + "\"><title>" + tip + "</title></path>\n";
    }

    private static String row(String tag, List<String> cells) {
        return cells.stream()
                .map(cell -> "<" + tag + ">" + cell + "</" + tag + ">")
                .collect(Collectors.joining("", "<tr>", "</tr>\n"));
    }
}
