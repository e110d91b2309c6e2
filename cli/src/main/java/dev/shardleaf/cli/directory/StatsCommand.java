package dev.shardleaf.cli.directory;

import dev.shardleaf.PageKind;
import dev.shardleaf.Store;
import dev.shardleaf.StoreStats;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TableStats;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(name = "stats", description = "Show a store's tables, and its size in memory and on the disk.")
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
            var members = new LinkedHashMap<String, Object>();
            members.put("entries", entries);
            members.put("usedBytes", stats.usedBytes());
            members.put("pageSize", stats.pageSize());
            members.put("pages", toJson(stats.pages()));
            members.put("diskBytes", stats.diskBytes());
            members.put("logBytes", stats.logBytes());
            members.put("tables", tables.stream().map(StatsCommand::toJson).toList());
            String text = "Store " + directory
                    + Text.line("entries", Sizes.count(entries))
                    + Text.line("in memory", Sizes.format(stats.usedBytes()))
                    + Text.line("pages of " + Sizes.format(stats.pageSize()), toText(stats.pages()))
                    + Text.line("on the disk", Sizes.format(stats.diskBytes()))
                    + Text.line("of that, log", Sizes.format(stats.logBytes()))
                    + tables.stream().map(StatsCommand::toText).collect(Collectors.joining());
            print(text, members);
        }
    }

    private static String toText(TextTable table) {
        TableOptions options = table.definition().options();
        TableStats stats = table.stats();
        String states = table.states().entrySet().stream()
                .map(state -> Sizes.count(state.getValue()) + " " + state.getKey())
                .collect(Collectors.joining(", "));
        return System.lineSeparator() + "Table " + Text.quote(table.name())
                + Text.line("entries", Sizes.count(table.size()))
                + Text.line("in memory", Sizes.format(stats.usedBytes()))
                + Text.line("pages", toText(stats.pages()))
                + Text.line("data page fill", Math.round(100 * stats.fill()) + "%")
                + Text.line("index", Text.words(options.index()))
                + Text.line("partitions", states)
                + Text.line("columns", TextTable.quote(table.layout().columns()))
                + Text.line("key", Text.quote(table.layout().keyName()));
    }

    private static String toJson(TextTable table) {
        TableOptions options = table.definition().options();
        TableStats stats = table.stats();
        var states = new LinkedHashMap<String, Object>();
        table.states().forEach((state, count) -> states.put(state.name(), count));
        var members = new LinkedHashMap<String, Object>();
        members.put("name", Text.json(table.name()));
        members.put("entries", table.size());
        members.put("usedBytes", stats.usedBytes());
        members.put("pages", toJson(stats.pages()));
        members.put("fill", String.format(Locale.ROOT, "%.3f", stats.fill()));
        members.put("index", Text.json(Text.words(options.index())));
        members.put("partitions", options.partitions());
        members.put("states", Text.jsonObject(states));
        members.put("columns", table.layout().columns().stream().map(Text::json).toList());
        members.put("key", Text.json(table.layout().keyName()));
        return Text.jsonObject(members);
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

    private static String toJson(Map<PageKind, Long> pages) {
        var members = new LinkedHashMap<String, Object>();
        pages.forEach((kind, count) -> members.put(kind.name(), count));
        return Text.jsonObject(members);
    }
}
