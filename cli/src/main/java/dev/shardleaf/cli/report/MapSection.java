package dev.shardleaf.cli.report;

import dev.shardleaf.PageKind;
import dev.shardleaf.PageMap;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * The map of pages, with a cell for each region. A cell is split from left to right among the kinds that it holds, and each
 * part is solid as high as its pages are full. So a rare kind shows at any scale, and fill does not depend on colour.
 */
@SuppressWarnings("EnumOrdinal") // The style sheet has a colour for each ordinal.
final class MapSection {
    static final int MAX_CELLS = 640;

    private static final int WIDTH = 9600;
    private static final int GAP = 30;

    private final PageMap map;
    private final int pageBytes;
    private final int columns;
    private final int cellSide;

    MapSection(PageMap map, int pageBytes) {
        int cells = map.regions().size();
        this.map = map;
        this.pageBytes = pageBytes;
        this.columns = cells <= 48 ? 16 : cells <= 192 ? 24 : 40;
        this.cellSide = WIDTH / columns;
    }

    String draw() {
        if (map.regions().isEmpty()) {
            return Html.section("Pages", Html.note("No page is in use."));
        }
        String unit = map.pagesPerRegion() == 1
                ? "Each cell is one page of " + Sizes.format(pageBytes)
                : "Each cell is " + Html.count(map.pagesPerRegion(), "page") + " ("
                        + Sizes.format((long) map.pagesPerRegion() * pageBytes) + "), split among their kinds";
        String note = unit
                + ". Colour is solid as high as the pages are full. Cells go by address, up to the last page taken.";
        return Html.section("Pages", Html.note(note) + cells() + legend());
    }

    private String cells() {
        var frames = new StringBuilder();
        var tips = new StringBuilder();
        for (int cell = 0; cell < map.regions().size(); cell++) {
            String frame = Html.box(left(cell), top(cell), cellSide - GAP, cellSide - GAP);
            frames.append(frame);
            tips.append(Html.hover(frame, describe(map.regions().get(cell))));
        }
        var svg = new StringBuilder(
                        "<svg class=\"map\" role=\"img\" aria-label=\"Pages by kind and fill\" viewBox=\"0 0 ")
                .append((WIDTH - GAP) + " " + (top(map.regions().size() - 1) + cellSide - GAP) + "\">\n")
                .append(Html.path("free", frames));
        double[] drawnWidths = new double[map.regions().size()];
        for (PageKind kind : PageKind.values()) {
            svg.append(parts(kind, drawnWidths));
        }
        return svg + tips.toString() + "</svg>\n";
    }

    private String parts(PageKind kind, double[] drawnWidths) {
        var whole = new StringBuilder();
        var filled = new StringBuilder();
        for (int cell = 0; cell < drawnWidths.length; cell++) {
            PageMap.Region region = map.regions().get(cell);
            if (region.pages(kind) > 0) {
                double x = left(cell) + drawnWidths[cell];
                double width = (double) (cellSide - GAP) * region.pages(kind) / region.pages();
                double height = (cellSide - GAP) * region.fill(kind);
                whole.append(Html.box(x, top(cell), width, cellSide - GAP));
                filled.append(Html.box(x, top(cell) + cellSide - GAP - height, width, height));
                drawnWidths[cell] += width;
            }
        }
        return Html.path("k" + kind.ordinal() + " pale", whole) + Html.path("k" + kind.ordinal(), filled);
    }

    private String legend() {
        List<List<String>> rows = new ArrayList<>();
        long freePages = map.pages();
        for (PageKind kind : PageKind.values()) {
            long pages = 0;
            double fullPages = 0;
            for (PageMap.Region region : map.regions()) {
                pages += region.pages(kind);
                fullPages += region.pages(kind) * region.fill(kind);
            }
            if (pages > 0) {
                rows.add(legendRow("k" + kind.ordinal(), Text.words(kind), pages, Html.percent(fullPages / pages)));
            }
            freePages -= pages;
        }
        if (freePages > 0) {
            rows.add(legendRow("free", "free", freePages, ""));
        }
        return Html.table(List.of("Kind", "Pages", "Size", "Share", "Fill"), rows);
    }

    private List<String> legendRow(String style, String name, long pages, String fill) {
        return List.of(
                "<i class=\"" + style + "\"></i>" + name,
                Sizes.count(pages),
                Sizes.format(pages * pageBytes),
                Html.percent((double) pages / map.pages()),
                fill);
    }

    private static String describe(PageMap.Region region) {
        var text = new StringJoiner("; ").setEmptyValue("free");
        for (PageKind kind : PageKind.values()) {
            if (region.pages(kind) > 0) {
                text.add(Sizes.count(region.pages(kind)) + " " + Text.words(kind) + ", "
                        + Html.percent(region.fill(kind)) + " full");
            }
        }
        return text.toString();
    }

    private int left(int cell) {
        return cell % columns * cellSide;
    }

    private int top(int cell) {
        return cell / columns * cellSide;
    }
}
