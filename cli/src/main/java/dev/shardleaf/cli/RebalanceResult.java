package dev.shardleaf.cli;

import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.node.NodePair.Move;
import dev.shardleaf.cli.node.NodeReport;
import dev.shardleaf.cli.node.NodeSettings;
import dev.shardleaf.cli.report.Html;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;

/** The figures of a rebalance, for people and for programs. Sizes and counts are the demander's. */
record RebalanceResult(NodeSettings settings, Move move, NodeReport supplier, NodeReport demander) {
    private static final int NANOS_SCALE = 9;

    boolean nodesAgree() {
        return supplier.holdsTheSameAs(demander);
    }

    String toText() {
        String summary = String.format(
                Locale.ROOT,
                "Moved %,d entries (%,.1f MB) in %,d partitions in %.3f s, strategy %s",
                demander.entries(),
                megabytes(),
                settings.partitions(),
                seconds(),
                settings.strategy());
        return summary
                + Text.line("entries/s", Sizes.count(Math.round(perSecond((double) demander.entries()))))
                + Text.line("MB/s", decimal(perSecond(megabytes()), 1))
                + Text.line("bytes per entry", decimal(perEntry(demander.usedBytes()), 1))
                + (settings.writers() > 0 ? Text.line("writes meanwhile", Sizes.count(move.writes())) : "")
                + Text.line("rows rolled back", Sizes.count(move.rolledBack()))
                + Text.line("supplier digest", digest(supplier))
                + Text.line("demander digest", digest(demander) + (nodesAgree() ? " (equal)" : " (THE NODES DIFFER)"));
    }

    String toJson() {
        var json = new LinkedHashMap<String, Object>();
        json.put("entries", demander.entries());
        json.put("payloadBytes", demander.payloadBytes());
        json.put(
                "seconds",
                BigDecimal.valueOf(move.elapsed().toNanos(), NANOS_SCALE).toPlainString());
        json.put("entriesPerSecond", Math.round(perSecond((double) demander.entries())));
        json.put("megabytesPerSecond", decimal(perSecond(megabytes()), 3));
        json.put("usedBytes", demander.usedBytes());
        json.put("bytesPerEntry", decimal(perEntry(demander.usedBytes()), 3));
        json.put("rolledBack", move.rolledBack());
        json.put("supplierDigest", Text.json(digest(supplier)));
        json.put("demanderDigest", Text.json(digest(demander)));
        json.put("supplierHeapBytesPerRow", decimal(perEntry(supplier.heapBytes()), 3));
        json.put("demanderHeapBytesPerRow", decimal(perEntry(demander.heapBytes()), 3));
        json.put("partitions", settings.partitions());
        json.put("strategy", Text.json(settings.strategy().toString()));
        json.put("writers", settings.writers());
        json.put("writes", move.writes());
        return Text.jsonObject(json);
    }

    /** Returns the headline of a report. */
    String toHtml() {
        return Html.tiles(
                        Html.tile("Rows moved", Sizes.count(demander.entries())),
                        Html.tile("Seconds", decimal(seconds(), 3)),
                        Html.tile("MB/s", decimal(perSecond(megabytes()), 1)),
                        Html.tile("In memory", Sizes.format(demander.usedBytes())),
                        Html.tile("Rows rolled back", Sizes.count(move.rolledBack())),
                        Html.tile("Digests", nodesAgree() ? "equal" : "DIFFERENT"))
                + Html.note(
                        "Strategy %s, %s writes during the move. The pages and partitions are the second node's, at the end."
                                .formatted(settings.strategy(), Sizes.count(move.writes())));
    }

    private double seconds() {
        return move.elapsed().toNanos() / 1e9;
    }

    private double megabytes() {
        return demander.payloadBytes() / 1e6;
    }

    private double perSecond(double amount) {
        return move.elapsed().isZero() ? 0 : amount / seconds();
    }

    private double perEntry(long bytes) {
        return demander.entries() == 0 ? 0 : (double) bytes / demander.entries();
    }

    private static String digest(NodeReport node) {
        return HexFormat.of().toHexDigits(node.digest());
    }

    private static String decimal(double number, int places) {
        return String.format(Locale.ROOT, "%." + places + "f", number);
    }
}
