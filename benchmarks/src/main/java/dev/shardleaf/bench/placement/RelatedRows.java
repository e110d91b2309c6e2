package dev.shardleaf.bench.placement;

import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Turns;
import dev.shardleaf.bench.placement.OrderBook.Writing;
import dev.shardleaf.bench.report.Recording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Counts the pages that an order's lines lie on, and times reading them. */
final class RelatedRows {
    private static final int READ_ROUNDS = 9;
    private static final int GROWN_BYTES = Site.VALUE_BYTES + 12; // A tenth of the row, with its key and header.

    private RelatedRows() {}

    /** Writes the orders, removes a twentieth of the lines, and writes a twentieth as many orders again. */
    static MarkdownTable underChurn(int orders) {
        int allOrders = orders + orders / 20;
        var rows = new LinkedHashMap<OrderBook, List<String>>();
        for (Writing writing : Writing.values()) {
            var book = new OrderBook(writing, 1);
            book.add(0, orders);
            var cells = new ArrayList<>(
                    List.of(writing.label, describe(book.pagesPerOrder(0, orders)), bytesPerLine(book)));
            book.site.table.removeAll(allLines(orders)
                    .filter(key -> Keys.pick(~key, 20) == 0)
                    .boxed()
                    .toList());
            book.add(orders, allOrders);
            cells.addAll(List.of(describe(book.pagesPerOrder(orders, allOrders)), bytesPerLine(book)));
            rows.put(book, cells);
        }
        var table = new MarkdownTable(
                "Pages for an order, with the worst in brackets.",
                "Cure",
                "Fresh: pages",
                "Bytes a line",
                "After churn: pages",
                "Bytes a line",
                "ns to read a new order");
        return finish(table, rows, book -> book.timeReads(orders, allOrders, Site.VALUE_BYTES));
    }

    /** Writes the orders, and then grows every line by a tenth, in random order. */
    static MarkdownTable underGrowth(int orders) {
        long[] keys = allLines(orders)
                .boxed()
                .sorted(Comparator.comparingLong(Keys::at))
                .mapToLong(Long::longValue)
                .toArray();
        var rows = new LinkedHashMap<OrderBook, List<String>>();
        for (double fillFactor : new double[] {1, 0.8}) {
            var book = new OrderBook(Writing.BATCHES, fillFactor);
            book.add(0, orders);
            long stayed = LongStream.of(keys)
                    .filter(key -> growsInPlace(book.site, key))
                    .count();
            rows.put(
                    book,
                    new ArrayList<>(List.of(
                            Double.toString(fillFactor),
                            Samples.format(100.0 * stayed / keys.length) + "%",
                            describe(book.pagesPerOrder(0, orders)),
                            bytesPerLine(book))));
        }
        var table = new MarkdownTable(
                "After every line has grown by a tenth.",
                "Fill factor",
                "Stayed on their page",
                "Pages for an order",
                "Bytes a line",
                "ns to read an order");
        return finish(table, rows, book -> book.timeReads(0, orders, GROWN_BYTES));
    }

    private static boolean growsInPlace(Site site, long key) {
        int page = site.pageOf(key);
        site.table.put(key, Site.value(key, GROWN_BYTES));
        return site.pageOf(key) == page;
    }

    /** Times the books in turns, adds that to their rows, and closes them. */
    private static MarkdownTable finish(
            MarkdownTable table, Map<OrderBook, List<String>> rows, ToDoubleFunction<OrderBook> reads) {
        var nanos = new HashMap<OrderBook, List<Double>>();
        for (int round = -READ_ROUNDS; round < READ_ROUNDS; round++) {
            for (OrderBook book : Turns.of(List.copyOf(rows.keySet()), round)) {
                double time = reads.applyAsDouble(book);
                if (round >= 0) { // The earlier rounds warm up.
                    Recording.sample("reads", Objects.requireNonNull(rows.get(book)), Map.of("ns", time));
                    nanos.computeIfAbsent(book, unused -> new ArrayList<>()).add(time);
                }
            }
        }
        nanos.forEach((book, times) -> Objects.requireNonNull(rows.get(book)).add(new Samples(times).withSpread()));
        rows.values().forEach(cells -> table.row(cells.toArray(String[]::new)));
        rows.keySet().forEach(OrderBook::close);
        return table;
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
