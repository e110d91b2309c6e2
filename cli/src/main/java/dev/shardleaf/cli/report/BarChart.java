package dev.shardleaf.cli.report;

import java.util.ArrayList;
import java.util.List;

/** Bars on a linear scale from zero. Only the bars stretch with the window; the labels are HTML, and keep their size. */
final class BarChart {
    private static final int WIDTH = 4000;
    private static final int HEIGHT = 1000;

    /** Whatever is not zero is at least this high, so that it can be seen beside a giant. */
    private static final int MIN_HEIGHT = 12;

    private record Bar(double from, double to, double solid, double pale, String tip) {}

    private final double length;
    private final List<Bar> bars = new ArrayList<>();
    private final StringBuilder ticks = new StringBuilder();

    /** Creates a chart whose horizontal axis goes from 0 to this length. */
    BarChart(double length) {
        this.length = length;
    }

    /** Adds a bar that is solid up to one value, and pale from there up to another. */
    void bar(double from, double to, double solid, double pale, String tip) {
        bars.add(new Bar(from, to, solid, pale, tip));
    }

    void tick(double at, String label) {
        ticks.append("<span style=\"left:" + Html.number(100 * at / length) + "%\">" + label + "</span>");
    }

    String draw(String heading, String axisLabel, String caption) {
        double highest =
                Math.max(1e-3, bars.stream().mapToDouble(Bar::pale).max().orElse(0));
        boolean whole = bars.stream().allMatch(bar -> bar.pale() == Math.rint(bar.pale()));
        double step = whole ? Math.ceil(roundStep(highest / 4)) : roundStep(highest / 4);
        int steps = (int) Math.ceil(highest / step);
        var scale = new StringBuilder();
        for (int line = 0; line <= steps; line++) {
            scale.append("<span style=\"bottom:" + Html.number(100.0 * line / steps) + "%\">" + brief(line * step)
                    + "</span>");
        }
        return "<figure><h3>" + heading + "</h3><div class=\"plot\"><div class=\"scale\">" + scale + "</div>\n"
                + "<svg role=\"img\" aria-label=\"" + heading + "\" viewBox=\"0 0 " + WIDTH + " " + HEIGHT
                + "\" preserveAspectRatio=\"none\">\n" + drawBars(steps * step) + "</svg><div class=\"ticks\">" + ticks
                + "</div></div><p class=\"axis\">" + axisLabel + "</p><figcaption>" + caption
                + "</figcaption></figure>\n";
    }

    /** Returns the least of 1, 2 and 5 times a power of ten that is not below this. */
    static double roundStep(double least) {
        double power = Math.pow(10, Math.floor(Math.log10(least)));
        double digit = least / power;
        return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
    }

    private String drawBars(double top) {
        var solid = new StringBuilder();
        var pale = new StringBuilder();
        var tips = new StringBuilder();
        for (Bar bar : bars) {
            double x = WIDTH * bar.from() / length;
            double width = WIDTH * (bar.to() - bar.from()) / length;
            double gap = Math.max(Math.min(width / 8, 6), (width - WIDTH / 8.0) / 2);
            solid.append(column(x + gap, width - 2 * gap, bar.solid() / top));
            pale.append(bar.pale() > bar.solid() ? column(x + gap, width - 2 * gap, bar.pale() / top) : "");
            tips.append(bar.pale() > 0 ? Html.hover(Html.box(x, 0, width, HEIGHT), bar.tip()) : "");
        }
        return Html.path("k0 pale", pale) + Html.path("k0", solid) + tips;
    }

    private static String column(double x, double width, double share) {
        double height = Math.max(MIN_HEIGHT, share * HEIGHT);
        return share > 0 ? Html.box(x, HEIGHT - height, width, height) : "";
    }

    private static String brief(double value) {
        return value >= 1e6
                ? Html.number(value / 1e6) + "M"
                : value >= 1e3 ? Html.number(value / 1e3) + "k" : Html.number(value);
    }
}
