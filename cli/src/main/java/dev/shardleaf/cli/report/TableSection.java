package dev.shardleaf.cli.report;

import dev.shardleaf.Table;
import dev.shardleaf.TableStats;
import dev.shardleaf.cli.console.Sizes;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SortedMap;

/** One table's partition sizes and free list. */
final class TableSection {
    private static final int MAX_BARS = 64;
    private static final int TICKS = 8;

    private TableSection() {}

    static String draw(Table<?, ?> table, TableStats stats) {
        return Html.section(
                "Table " + Html.name(table.name()),
                "<div class=\"pair\">\n" + partitions(table) + buckets(stats.buckets()) + "</div>\n");
    }

    private static String partitions(Table<?, ?> table) {
        long[] rows = new long[table.options().partitions()];
        Arrays.setAll(rows, number -> table.partition(number).size());
        int perBar = (rows.length + MAX_BARS - 1) / MAX_BARS;
        int perTick = perBar * ((rows.length + perBar * TICKS - 1) / (perBar * TICKS));
        var chart = new BarChart(rows.length);
        for (int from = 0; from < rows.length; from += perBar) {
            int to = Math.min(rows.length, from + perBar);
            LongSummaryStatistics sizes = Arrays.stream(rows, from, to).summaryStatistics();
            String which = to - from == 1 ? "Partition " + from : "Partitions " + from + " to " + (to - 1);
            chart.bar(from, to, (double) sizes.getMin(), (double) sizes.getMax(), which + ": " + range(sizes));
            if (from % perTick == 0) {
                chart.tick((from + to) / 2.0, Integer.toString(from));
            }
        }
        String caption = Html.count(rows.length, "partition") + " of "
                + range(Arrays.stream(rows).summaryStatistics())
                + (perBar == 1
                        ? "."
                        : ". A bar stands for " + perBar + ": solid up to the smallest, pale up to the largest.");
        return chart.draw("Rows in each partition", "partition", caption);
    }

    private static String range(LongSummaryStatistics sizes) {
        return (sizes.getMin() == sizes.getMax() ? "" : Sizes.count(sizes.getMin()) + " to ")
                + Html.count(sizes.getMax(), "row");
    }

    private static String buckets(SortedMap<Integer, Long> buckets) {
        var chart = new BarChart(buckets.size());
        int place = 0;
        long filedPages = 0;
        for (Map.Entry<Integer, Long> bucket : buckets.entrySet()) {
            long pages = bucket.getValue();
            String tip = Html.count(pages, "page") + " with room for " + Html.count(bucket.getKey(), "byte");
            chart.bar(place, place + 1, (double) pages, (double) pages, tip + " or a little more");
            if (place % TICKS == 0) {
                chart.tick(place + 0.5, bucket.getKey().toString());
            }
            filedPages += pages;
            place++;
        }
        return chart.draw(
                "Pages in each bucket of the free list",
                "bytes of room for new rows",
                Html.count(filedPages, "data page") + ". Full ones are on the left, and buckets widen to the right.");
    }
}
