package dev.shardleaf.bench.features;

import static dev.shardleaf.bench.features.Plain.HASH;
import static dev.shardleaf.bench.features.Plain.MANY_TREES;
import static dev.shardleaf.bench.features.Plain.SCAN;
import static dev.shardleaf.bench.features.Plain.TREE;
import static dev.shardleaf.bench.features.Plain.on;

import dev.shardleaf.Codecs;
import dev.shardleaf.CompositeCodec;
import dev.shardleaf.Cursor;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.features.Case.Side;
import dev.shardleaf.bench.features.Case.Work;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Scans, through cursors, streams and maps. */
final class ScanCases {
    private static final int SHORT_ROWS = 20;
    private static final int LINES_EACH = 5;

    private record Line(long order, int number) {}

    private static final CompositeCodec<Line, Long> LINES =
            Codecs.composite(Line::new, Line::order, Codecs.LONG, Line::number, Codecs.INT);

    private ScanCases() {}

    static List<Case> all() {
        Side shortScans = on("Scans of 20", ScanCases::shortScans);
        return List.of(
                new Case("scan.short", shortScans, SCAN),
                new Case(
                        "scan.short-partitions",
                        on("Scans of 20, 256 partitions", MANY_TREES, ScanCases::shortScans),
                        shortScans),
                new Case("scan.prefix", prefixScans(256), prefixScans(1)),
                new Case(
                        "scan.descending",
                        on(
                                "A descending scan",
                                rows -> rows.scans(
                                        () -> rows.table.scan(Range.<Long>all().descending()))),
                        SCAN),
                new Case(
                        "scan.partitions",
                        on("A full scan, 256 partitions", MANY_TREES, rows -> rows.scans(rows.table::scan)),
                        SCAN),
                new Case("scan.hash", on("A full scan, hash", HASH, rows -> rows.scans(rows.table::scan)), SCAN),
                new Case(
                        "scan.stream",
                        on(
                                "`stream()`",
                                rows -> () -> rows.counted(rows.table.stream()
                                        .mapToInt(ScanCases::checked)
                                        .sum())),
                        SCAN),
                new Case("map.iterate", on("`asMap().entrySet()`", ScanCases::iterations), SCAN));
    }

    private static Work shortScans(Rows rows) {
        return () -> {
            int read = 0;
            while (read < Rows.ROUND) {
                int found = Rows.read(rows.table.scan(Range.<Long>all().from(rows.oldKey())), SHORT_ROWS);
                Rows.expect(1, Math.min(found, 1), "row at least");
                read += found;
            }
            return read;
        };
    }

    private static Work iterations(Rows rows) {
        return () -> {
            int read = 0;
            for (Map.Entry<Long, byte[]> entry : rows.table.asMap().entrySet()) {
                read += checked(entry);
            }
            return rows.counted(read);
        };
    }

    private static int checked(Map.Entry<Long, byte[]> entry) {
        Rows.check(entry.getKey(), entry.getValue());
        return 1;
    }

    private static Side prefixScans(int partitions) {
        return new Side("Scans of a prefix, `byFirstPart()` of " + partitions, site -> {
            TableOptions options = TREE.partitions(partitions).partitioner(LINES.byFirstPart());
            Table<Line, Long> table = site.open(Store.builder()).table("lines", LINES, Codecs.LONG, options);
            int orders = site.entries / LINES_EACH;
            for (int row = 0; row < orders * LINES_EACH; row++) {
                table.put(new Line(row / LINES_EACH, row % LINES_EACH), (long) row);
            }
            var random = new SplittableRandom(1);
            return Rows.repeat(LINES_EACH, () -> {
                long order = random.nextInt(orders);
                long row = order * LINES_EACH;
                try (Cursor<Line, Long> cursor = table.scan(LINES.startingWith(order))) {
                    while (cursor.next()) {
                        Rows.expect(row++, cursor.value(), "as the value");
                    }
                }
                Rows.expect(LINES_EACH, row - order * LINES_EACH, "lines");
            });
        });
    }
}
