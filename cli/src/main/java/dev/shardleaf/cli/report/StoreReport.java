package dev.shardleaf.cli.report;

import dev.shardleaf.Store;
import dev.shardleaf.StoreStats;
import dev.shardleaf.Table;
import dev.shardleaf.TableStats;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Tables;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The part of a report that shows a store. Its size has a bound, however large the store is. */
public final class StoreReport {
    private static final int MAX_TABLES_LISTED = 100;
    private static final int MAX_TABLES_DRAWN = 8;

    private record Measured(Table<?, ?> table, TableStats stats) {}

    private final Store store;
    private final StoreStats stats;
    private final List<Measured> largestFirst;

    public StoreReport(Store store) {
        this.store = store;
        this.stats = store.stats();
        this.largestFirst = store.tableNames().stream()
                .map(name -> Tables.openAsBytes(store, name))
                .map(table -> new Measured(table, table.stats()))
                .sorted(Comparator.comparingLong(table -> -table.stats().usedBytes()))
                .toList();
    }

    public long rows() {
        return largestFirst.stream().mapToLong(table -> table.stats().rows()).sum();
    }

    /** Returns the headline of a store that was opened from its directory for this report. */
    public String directoryHeadline() {
        return Html.tiles(
                        Html.tile("Rows", Sizes.count(rows())),
                        Html.tile("Tables", Sizes.count(largestFirst.size())),
                        Html.tile("In memory", Sizes.format(stats.usedBytes())),
                        Html.tile("Bytes per row", bytesPerRow(stats.usedBytes(), rows())),
                        Html.tile("On the disk", Sizes.format(stats.diskBytes())),
                        Html.tile("Of that, log", Sizes.format(stats.logBytes())))
                + Html.note("A directory keeps rows, not pages. This shows its rows as freshly loaded for this report;"
                        + " in a store that has been running, the same rows may take more pages, and lie elsewhere.");
    }

    /** Returns the map of pages, the list of tables, and the charts of the largest. */
    public String sections() {
        return new MapSection(store.pageMap(MapSection.MAX_CELLS), stats.pageSize()).draw()
                + listTables()
                + largestFirst.stream()
                        .filter(table -> table.stats().usedBytes() > 0)
                        .limit(MAX_TABLES_DRAWN)
                        .map(table -> TableSection.draw(table.table(), table.stats()))
                        .collect(Collectors.joining());
    }

    private String listTables() {
        int tables = largestFirst.size();
        if (tables == 0) {
            return Html.section("Tables", Html.note("The store has no tables."));
        }
        String list = Html.table(
                List.of("Name", "Index", "Partitions", "Rows", "In memory", "Bytes per row"),
                largestFirst.stream()
                        .limit(MAX_TABLES_LISTED)
                        .map(StoreReport::row)
                        .toList());
        String listed = tables > MAX_TABLES_LISTED
                ? "These are the " + MAX_TABLES_LISTED + " largest of " + Sizes.count(tables) + ". "
                : "";
        boolean allDrawn = tables <= MAX_TABLES_DRAWN
                || largestFirst.get(MAX_TABLES_DRAWN).stats().usedBytes() == 0;
        String drawn = allDrawn ? "" : "The " + MAX_TABLES_DRAWN + " largest are drawn below.";
        return Html.section("Tables", (allDrawn && listed.isEmpty() ? "" : Html.note(listed + drawn)) + list);
    }

    private static List<String> row(Measured measured) {
        TableStats table = measured.stats();
        return List.of(
                Html.name(measured.table().name()),
                Text.words(measured.table().options().index()),
                table.partitions().entrySet().stream()
                        .filter(state -> state.getValue() > 0)
                        .map(state -> Sizes.count(state.getValue()) + " " + Text.words(state.getKey()))
                        .collect(Collectors.joining(", ")),
                Sizes.count(table.rows()),
                Sizes.format(table.usedBytes()),
                bytesPerRow(table.usedBytes(), table.rows()));
    }

    private static String bytesPerRow(long bytes, long rows) {
        return rows == 0 ? "&ndash;" : String.format(Locale.ROOT, "%,.1f", (double) bytes / rows);
    }
}
