package dev.shardleaf.cli;

import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.node.NodePair.Move;
import dev.shardleaf.cli.node.NodeReport;
import dev.shardleaf.cli.node.NodeSettings;
import dev.shardleaf.cli.report.Html;
import java.util.Locale;

/**
 * The figures of a rebalance, as text and as JSON. Sizes and counts are the demander's.
 *
 * <p>The demander counts its heap allocations from when it has connected, and the supplier from when it listens. They
 * include the writers' allocations, and the buffers and classes that any new JVM needs, however few the rows.
 */
record RebalanceResult(NodeSettings settings, Move move, NodeReport supplier, NodeReport demander) {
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
                Text.words(settings.strategy()));
        return summary
                + Text.line("entries/s", Sizes.count(Math.round(perSecond((double) demander.entries()))))
                + Text.line("MB/s", decimal(perSecond(megabytes()), 1))
                + Text.line("bytes per entry", decimal(perEntry(demander.usedBytes()), 1))
                + (settings.writers() > 0 ? Text.line("writes meanwhile", Sizes.count(move.writes())) : "")
                + Text.line("rows rolled back", Sizes.count(move.rolledBack()))
                + Text.line("supplier digest", Text.digest(supplier.digest()))
                + Text.line(
                        "demander digest",
                        Text.digest(demander.digest()) + (nodesAgree() ? " (equal)" : " (THE NODES DIFFER)"));
    }

    JsonObject toJson() {
        return new JsonObject()
                .add("entries", demander.entries())
                .add("payloadBytes", demander.payloadBytes())
                .addSeconds("seconds", move.elapsed())
                .add("entriesPerSecond", Math.round(perSecond((double) demander.entries())))
                .addDecimal("megabytesPerSecond", perSecond(megabytes()))
                .add("usedBytes", demander.usedBytes())
                .addDecimal("bytesPerEntry", perEntry(demander.usedBytes()))
                .add("rolledBack", move.rolledBack())
                .add("supplierDigest", Text.digest(supplier.digest()))
                .add("demanderDigest", Text.digest(demander.digest()))
                .addDecimal("supplierHeapBytesPerEntry", perEntry(supplier.heapBytes()))
                .addDecimal("demanderHeapBytesPerEntry", perEntry(demander.heapBytes()))
                .add("partitions", settings.partitions())
                .add("index", Text.words(settings.index()))
                .add("strategy", Text.words(settings.strategy()))
                .add("writers", settings.writers())
                .add("writes", move.writes());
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
                                .formatted(Text.words(settings.strategy()), Sizes.count(move.writes())));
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

    private static String decimal(double number, int places) {
        return String.format(Locale.ROOT, "%." + places + "f", number);
    }
}
