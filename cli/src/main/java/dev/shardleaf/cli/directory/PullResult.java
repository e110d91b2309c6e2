package dev.shardleaf.cli.directory;

import dev.shardleaf.Store;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.rebalance.TransferProgress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What the transfers of a pull have done together. */
final class PullResult {
    private final List<String> tables = new ArrayList<>();
    private Duration elapsed = Duration.ZERO;
    private long received;
    private long payloadBytes;
    private int resumes;
    private long entries;
    private long usedBytes;

    void add(String table, TransferProgress done) {
        tables.add(table);
        elapsed = elapsed.plus(done.elapsed());
        received += done.rows();
        payloadBytes += done.payloadBytes();
        resumes += done.resumes() + done.restarts();
    }

    void finish(Store store) {
        entries = tables.stream()
                .mapToLong(name -> new TextTable(store, name).size())
                .sum();
        usedBytes = store.stats().usedBytes();
    }

    String toText(String supplier) {
        return String.format(
                        Locale.ROOT,
                        "Pulled %,d entries (%,.1f MB) from %s in %s s",
                        received,
                        payloadBytes / 1e6,
                        supplier,
                        seconds())
                + Text.line("tables", TextTable.quote(tables))
                + Text.line("entries here", Sizes.count(entries))
                + (resumes > 0 ? Text.line("reconnections", Sizes.count(resumes)) : "");
    }

    Map<String, Object> toJson() {
        var members = new LinkedHashMap<String, Object>();
        members.put("entries", entries);
        members.put("received", received);
        members.put("payloadBytes", payloadBytes);
        members.put("seconds", seconds());
        members.put("reconnections", resumes);
        members.put("usedBytes", usedBytes);
        members.put("tables", tables.stream().map(Text::json).toList());
        return members;
    }

    private String seconds() {
        return String.format(Locale.ROOT, "%.3f", elapsed.toNanos() / 1e9);
    }
}
