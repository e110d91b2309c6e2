package dev.shardleaf.cli.directory;

import dev.shardleaf.PageKind;
import dev.shardleaf.Store;
import dev.shardleaf.StoreStats;
import dev.shardleaf.TableStats;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
        name = "stats",
        description = "Show a store's tables, and its size in memory and on the disk.",
        footer = {
            "",
            "Fields of the --json result:",
            "  entries              Rows in all tables",
            "  usedBytes            Memory that the store uses, with its indexes",
            "  pageSize, pages      The bytes of a page, and the number of pages of each kind",
            "  diskBytes, logBytes  The size of all files, and of the log among them",
            "  tables               For each table: name, entries, usedBytes, pages, index, partitions,",
            "                       fill (how full its data pages are), states (partitions in each state),",
            "                       columns and key"
        })
final class StatsCommand extends StoreCommand {
    StatsCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        try (Store store = openToRead()) {
            List<TextTable> tables = TextTable.all(store);
            StoreStats stats = store.stats();
            long entries = tables.stream().mapToLong(TextTable::size).sum();
            JsonObject result = new JsonObject()
                    .add("entries", entries)
                    .add("usedBytes", stats.usedBytes())
                    .add("pageSize", stats.pageSize())
                    .add("pages", toJson(stats.pages()))
                    .add("diskBytes", stats.diskBytes())
                    .add("logBytes", stats.logBytes())
                    .addObjects(
                            "tables", tables.stream().map(StatsCommand::toJson).toList());
            String text = "Store " + directory
                    + Text.line("entries", Sizes.count(entries))
                    + Text.line("in memory", Sizes.format(stats.usedBytes()))
                    + Text.line("pages of " + Sizes.format(stats.pageSize()), toText(stats.pages()))
                    + Text.line("on the disk", Sizes.format(stats.diskBytes()))
                    + Text.line("of that, log", Sizes.format(stats.logBytes()))
                    + tables.stream().map(StatsCommand::toText).collect(Collectors.joining());
            print(text, result);
        }
    }

    private static String toText(TextTable table) {
        TableStats stats = table.stats();
        String states = table.states().entrySet().stream()
                .map(state -> Sizes.count(state.getValue()) + " " + state.getKey())
                .collect(Collectors.joining(", "));
        return System.lineSeparator() + "Table " + Text.quote(table.name())
                + Text.line("entries", Sizes.count(table.size()))
                + Text.line("in memory", Sizes.format(stats.usedBytes()))
                + Text.line("pages", toText(stats.pages()))
                + Text.line("data page fill", Math.round(100 * stats.fill()) + "%")
                + Text.line("index", Text.words(table.options().index()))
                + Text.line("partitions", states)
                + Text.line("columns", Text.quoteAll(table.layout().columns()))
                + Text.line("key", Text.quote(table.layout().keyName()));
    }

    private static JsonObject toJson(TextTable table) {
        TableStats stats = table.stats();
        return new JsonObject()
                .add("name", table.name())
                .add("entries", table.size())
                .add("usedBytes", stats.usedBytes())
                .add("pages", toJson(stats.pages()))
                .addDecimal("fill", stats.fill())
                .add("index", Text.words(table.options().index()))
                .add("partitions", table.options().partitions())
                .add("states", toJson(table.states()))
                .addTexts("columns", table.layout().columns())
                .add("key", table.layout().keyName());
    }

    private static String toText(Map<PageKind, Long> pages) {
        var text = new StringJoiner(", ").setEmptyValue("none");
        pages.forEach((kind, count) -> {
            if (count > 0) {
                text.add(Sizes.count(count) + " " + Text.words(kind));
            }
        });
        return text.toString();
    }

    private static JsonObject toJson(Map<? extends Enum<?>, ? extends Number> counts) {
        var object = new JsonObject();
        counts.forEach((constant, count) -> object.add(constant.name(), count.longValue()));
        return object;
    }
}
