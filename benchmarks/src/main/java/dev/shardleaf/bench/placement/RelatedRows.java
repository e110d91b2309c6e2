package dev.shardleaf.bench.placement;

import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.placement.OrderBook.Writing;
import java.util.Comparator;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Counts the pages that an order's lines lie on. */
final class RelatedRows {
    private static final int GROWN_BYTES = Site.VALUE_BYTES + 12; // A tenth of the row, with its key and header.

    private RelatedRows() {}

    /** Writes the orders, removes a twentieth of the lines, and writes a twentieth as many orders again. */
    static MarkdownTable underChurn(int orders) {
        int allOrders = orders + orders / 20;
        var table = new MarkdownTable(
                "Pages for an order, with the worst in brackets.",
                "Cure",
                "Fresh: pages",
                "Bytes a line",
                "After churn: pages",
                "Bytes a line");
        for (Writing writing : Writing.values()) {
            try (var book = new OrderBook(writing, 1)) {
                book.add(0, orders);
                String freshPages = describe(book.pagesPerOrder(0, orders));
                String freshBytes = bytesPerLine(book);
                book.site.table.removeAll(allLines(orders)
                        .filter(key -> Keys.pick(~key, 20) == 0)
                        .boxed()
                        .toList());
                book.add(orders, allOrders);
                book.check(orders, allOrders, Site.VALUE_BYTES);
                table.row(
                        writing.label,
                        freshPages,
                        freshBytes,
                        describe(book.pagesPerOrder(orders, allOrders)),
                        bytesPerLine(book));
            }
        }
        return table;
    }

    /** Writes the orders, and then grows every line by a tenth, in random order. */
    static MarkdownTable underGrowth(int orders) {
        long[] keys = allLines(orders)
                .boxed()
                .sorted(Comparator.comparingLong(Keys::at))
                .mapToLong(Long::longValue)
                .toArray();
        var table = new MarkdownTable(
                "After every line has grown by a tenth.",
                "Fill factor",
                "Stayed on their page",
                "Pages for an order",
                "Bytes a line");
        for (double fillFactor : new double[] {1, 0.8}) {
            try (var book = new OrderBook(Writing.BATCHES, fillFactor)) {
                book.add(0, orders);
                long stayed = LongStream.of(keys)
                        .filter(key -> growsInPlace(book.site, key))
                        .count();
                book.check(0, orders, GROWN_BYTES);
                table.row(
                        Double.toString(fillFactor),
                        Samples.format(100.0 * stayed / keys.length) + "%",
                        describe(book.pagesPerOrder(0, orders)),
                        bytesPerLine(book));
            }
        }
        return table;
    }

    private static boolean growsInPlace(Site site, long key) {
        int page = site.pageOf(key);
        site.table.put(key, Site.value(key, GROWN_BYTES));
        return site.pageOf(key) == page;
    }

    private static LongStream allLines(int orders) {
        return IntStream.range(0, orders).boxed().flatMapToLong(OrderBook::linesOf);
    }

    private static String describe(LongSummaryStatistics pages) {
        return String.format(Locale.ROOT, "%.3f (%d)", pages.getAverage(), pages.getMax());
    }

    private static String bytesPerLine(OrderBook book) {
        return String.format(Locale.ROOT, "%.1f", book.site.usedBytes() / (double) book.site.table.size());
    }
}
