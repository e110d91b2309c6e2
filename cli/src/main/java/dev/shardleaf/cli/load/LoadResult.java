package dev.shardleaf.cli.load;

import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import java.time.Duration;
import java.util.Locale;

/**
 * The figures of a load, for people and for programs.
 *
 * @param rows how many the file had
 * @param entries how many the table has now
 */
public record LoadResult(
        String table, long rows, long added, long replaced, long entries, long usedBytes, Duration elapsed) {
    public String toText() {
        return String.format(
                        Locale.ROOT,
                        "Loaded %,d rows into table %s in %.3f s",
                        rows,
                        Text.quote(table),
                        elapsed.toNanos() / 1e9)
                + (replaced > 0 ? Text.line("rows replaced", Sizes.count(replaced)) : "")
                + (dropped() > 0 ? Text.line("repeats dropped", Sizes.count(dropped())) : "")
                + Text.line("entries", Sizes.count(entries))
                + Text.line("memory used", Sizes.format(usedBytes));
    }

    public JsonObject toJson() {
        return new JsonObject()
                .add("table", table)
                .add("rows", rows)
                .add("added", added)
                .add("replaced", replaced)
                .add("dropped", dropped())
                .add("entries", entries)
                .addSeconds("seconds", elapsed)
                .add("usedBytes", usedBytes);
    }

    private long dropped() {
        return rows - added - replaced;
    }
}
