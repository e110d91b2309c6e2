package dev.shardleaf.bench.report;

import dev.shardleaf.bench.report.Run.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A table as SVG: bars from zero to each median, with a line from the lowest sample to the highest. Each column of
 * figures is a panel with its own scale; where the columns are the contenders, each row is. Ratios are left out.
 */
final class Chart {
    private static final String NUMBER = "(\\d[\\d,]*(?:\\.\\d+)?)";
    private static final Pattern FIGURE = Pattern.compile(NUMBER + "(?: \\(" + NUMBER + "-" + NUMBER + "\\))?");
    private static final String OURS = "Shardleaf";
    private static final int WIDTH = 720;
    private static final int MARGIN = 12;
    private static final int LINE = 20;
    private static final int BARS_LEFT = 230;
    private static final int BARS_WIDTH = 300;
    private static final int LABEL_CHARACTERS = 32;

    // The chart brings its own background, because a page's theme need not be the system's.
    private static final String STYLE = """
            <style>
            text{font:12px sans-serif;fill:#1f2328}.title{font-weight:bold}
            .back{fill:#fff}.bar{fill:#a5aeb8}.ours{fill:#3b8eea}line{stroke:#1f2328}
            @media(prefers-color-scheme:dark){text{fill:#e6edf3}.back{fill:#0d1117}.bar{fill:#59636e}line{stroke:#e6edf3}}
            </style>
            """;

    private record Bar(String label, String text, double median, double lowest, double highest) {}

    private record Panel(String title, List<Bar> bars) {}

    private final String caption;
    private final List<Panel> panels = new ArrayList<>();

    Chart(Figures table) {
        caption = table.caption().replaceFirst(" A ratio .*", "");
        var grid = new ArrayList<>(List.of(table.headings()));
        grid.addAll(table.rows());
        boolean byRow = table.headings().stream().skip(1).anyMatch(heading -> heading.startsWith(OURS));
        List<List<String>> lines = byRow ? grid : transpose(grid);
        for (List<String> line : lines.subList(1, lines.size())) {
            addPanel(lines.get(0), line);
        }
    }

    boolean isEmpty() {
        return panels.isEmpty();
    }

    String svg() {
        var body = new StringBuilder();
        int y = 0;
        for (String line : caption.split("(?<=\\G.{80,105}) ", -1)) {
            y += LINE;
            body.append(text(MARGIN, y, "", line));
        }
        for (Panel panel : panels) {
            y += LINE + MARGIN;
            body.append(text(MARGIN, y, " class=\"title\"", panel.title()));
            double most = panel.bars().stream().mapToDouble(Bar::highest).max().orElseThrow();
            for (Bar bar : panel.bars()) {
                y += LINE;
                body.append(draw(bar, y, most == 0 ? 0 : BARS_WIDTH / most));
            }
        }
        return "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"" + WIDTH + "\" viewBox=\"0 0 " + WIDTH
                + " " + (y + MARGIN) + "\">\n<title>" + escape(caption) + "</title>\n" + STYLE
                + "<rect class=\"back\" width=\"100%\" height=\"100%\"/>\n" + body + "</svg>\n";
    }

    private void addPanel(List<String> labels, List<String> cells) {
        var bars = new ArrayList<Bar>();
        for (int i = 1; i < cells.size(); i++) {
            Matcher figure = FIGURE.matcher(cells.get(i));
            if (figure.matches()) {
                bars.add(new Bar(labels.get(i), cells.get(i), part(figure, 1), part(figure, 2), part(figure, 3)));
            }
        }
        if (bars.size() > 1) {
            panels.add(new Panel(cells.get(0), bars));
        }
    }

    /** A lone sample is its own lowest and highest. */
    private static double part(Matcher figure, int group) {
        return Double.parseDouble(
                Objects.requireNonNullElse(figure.group(group), figure.group(1)).replace(",", ""));
    }

    private static List<List<String>> transpose(List<List<String>> grid) {
        return IntStream.range(0, grid.get(0).size())
                .mapToObj(column -> grid.stream().map(row -> row.get(column)).toList())
                .toList();
    }

    private static String draw(Bar bar, int y, double scale) {
        String label = bar.label().length() > LABEL_CHARACTERS
                ? bar.label().substring(0, LABEL_CHARACTERS - 3) + "..."
                : bar.label();
        int end = BARS_LEFT + (int) (bar.highest() * scale);
        return text(BARS_LEFT - 8, y, " text-anchor=\"end\"", label)
                + String.format(
                        Locale.ROOT,
                        "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"14\"/>"
                                + "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%<d\"/>\n",
                        bar.label().startsWith(OURS) ? "ours" : "bar",
                        BARS_LEFT,
                        y - 11,
                        bar.median() * scale,
                        BARS_LEFT + (int) (bar.lowest() * scale),
                        end,
                        y - 4)
                + text(end + 8, y, "", bar.text());
    }

    private static String text(int x, int y, String attributes, String content) {
        return "<text x=\"" + x + "\" y=\"" + y + "\"" + attributes + ">" + escape(content) + "</text>\n";
    }

    /** Also drops Markdown's code marks, and the control characters that XML cannot hold. */
    private static String escape(String text) {
        return text.replaceAll("[`\\p{Cntrl}]", "")
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;");
    }
}
