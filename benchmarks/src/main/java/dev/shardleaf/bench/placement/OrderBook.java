package dev.shardleaf.bench.placement;

import dev.shardleaf.Codecs;
import dev.shardleaf.Loader;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.internal.write.WriteScope;
import java.util.LongSummaryStatistics;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A table of orders, each of 5 to 15 lines under neighbouring keys, that many writers fill at once. */
final class OrderBook implements AutoCloseable {
    private static final int LINE_BITS = 4;

    /** A way to write an order. */
    enum Writing {
        SINGLE_PUTS("Off: a put for each line"),
        PLAIN_BATCHES("Off: a batch, packed into any holes"),
        BATCHES("On: a batch"),
        LOADER("On: one loader, with `endGroup()`");

        final String label;

        Writing(String label) {
            this.label = label;
        }
    }

    final Site site;
    private final Writing writing;

    OrderBook(Writing writing, double fillFactor) {
        this.site = new Site(4L << 30, TableOptions.defaults().fillFactor(fillFactor));
        this.writing = writing;
    }

    static LongStream linesOf(int order) {
        return LongStream.range(0, 5 + Keys.pick(order, 11)).map(line -> (long) order << LINE_BITS | line);
    }

    void add(int fromOrder, int toOrder) {
        var next = new AtomicInteger(fromOrder);
        try (Loader<Long, byte[]> loader = site.table.loader()) {
            loader.endGroup();
            Site.onAllWriters(writer -> {
                for (int order; (order = next.getAndIncrement()) < toOrder; ) {
                    write(order, loader);
                }
            });
        }
    }

    LongSummaryStatistics pagesPerOrder(int fromOrder, int toOrder) {
        return IntStream.range(fromOrder, toOrder)
                .mapToLong(order -> linesOf(order)
                        .map(site::pageOf)
                        .filter(page -> page > 0)
                        .distinct()
                        .count())
                .summaryStatistics();
    }

    /** Reads the range of orders back, and checks their values. */
    void check(int fromOrder, int toOrder, int valueBytes) {
        IntStream.range(fromOrder, toOrder)
                .boxed()
                .flatMapToLong(OrderBook::linesOf)
                .forEach(key -> Values.check(site.table.get(key), valueBytes, key, Values.LOADED));
    }

    @Override
    public void close() {
        site.close();
    }

    private void write(int order, Loader<Long, byte[]> loader) {
        switch (writing) {
            case SINGLE_PUTS -> linesOf(order).forEach(key -> site.table.put(key, Site.value(key, Site.VALUE_BYTES)));
            case LOADER -> {
                linesOf(order).forEach(key -> loader.put(key, Site.value(key, Site.VALUE_BYTES)));
                loader.endGroup();
            }
            case PLAIN_BATCHES, BATCHES -> writeBatch(order);
        }
    }

    private void writeBatch(int order) {
        try (WriteScope scope = WriteScope.borrow()) {
            linesOf(order)
                    .forEach(key -> scope.encoder()
                            .addPut(
                                    site.raw.pageBytes(),
                                    Codecs.LONG,
                                    key,
                                    Codecs.BYTES,
                                    Site.value(key, Site.VALUE_BYTES),
                                    site.raw.defaultDeadline()));
            if (writing == Writing.PLAIN_BATCHES) {
                scope.placeUnrelated();
            }
            scope.overwrite(site.raw);
        }
    }
}
