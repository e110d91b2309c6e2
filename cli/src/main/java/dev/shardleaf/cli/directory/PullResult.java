package dev.shardleaf.cli.directory;

import dev.shardleaf.Store;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.rebalance.TransferProgress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What the transfers of a pull have done together. */
final class PullResult {
    private final List<String> tables = new ArrayList<>();
    private Duration elapsed = Duration.ZERO;
    private long received;
    private long payloadBytes;
    private int reconnections;
    private long entries;
    private long usedBytes;

    void add(String table, TransferProgress done) {
        tables.add(table);
        elapsed = elapsed.plus(done.elapsed());
        received += done.rows();
        payloadBytes += done.payloadBytes();
        reconnections += done.resumes() + done.restarts();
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
                        "Pulled %,d entries (%,.1f MB) from %s in %.3f s",
                        received,
                        payloadBytes / 1e6,
                        supplier,
                        elapsed.toNanos() / 1e9)
                + Text.line("tables", Text.quoteAll(tables))
                + Text.line("entries here", Sizes.count(entries))
                + (reconnections > 0 ? Text.line("reconnections", Sizes.count(reconnections)) : "");
    }

    JsonObject toJson() {
        return new JsonObject()
                .add("entries", entries)
                .add("received", received)
                .add("payloadBytes", payloadBytes)
                .addSeconds("seconds", elapsed)
                .add("reconnections", reconnections)
                .add("usedBytes", usedBytes)
                .addTexts("tables", tables);
    }
}
