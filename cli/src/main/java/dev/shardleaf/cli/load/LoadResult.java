package dev.shardleaf.cli.load;

import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;

/**
 * The figures of a load, for people and for programs.
 *
 * @param rows how many the file had
 * @param entries how many the table has now
 */
public record LoadResult(
        String table, long rows, long added, long replaced, long entries, long usedBytes, Duration elapsed) {
    private static final int NANOS_SCALE = 9;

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

    public String toJson() {
        var json = new LinkedHashMap<String, Object>();
        json.put("table", Text.json(table));
        json.put("rows", rows);
        json.put("added", added);
        json.put("replaced", replaced);
        json.put("dropped", dropped());
        json.put("entries", entries);
        json.put("seconds", BigDecimal.valueOf(elapsed.toNanos(), NANOS_SCALE).toPlainString());
        json.put("usedBytes", usedBytes);
        return Text.jsonObject(json);
    }

    private long dropped() {
        return rows - added - replaced;
    }
}
