package dev.shardleaf.cli;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.data.RowSource;
import dev.shardleaf.cli.node.NodePair;
import dev.shardleaf.cli.node.NodeSettings;
import dev.shardleaf.cli.output.OutputFile;
import dev.shardleaf.cli.report.ReportFile;
import org.jspecify.annotations.Nullable;

/** One run of two nodes: load, move and compare, then write the copy out if they agree, and draw any report. */
final class Rebalance {
    private final NodeSettings settings;
    private final Progress progress;

    Rebalance(NodeSettings settings, Progress progress) {
        this.settings = settings;
        this.progress = progress;
    }

    RebalanceResult run(RowSource source, @Nullable OutputFile out, @Nullable ReportFile report) {
        RebalanceResult result;
        try (var nodes = new NodePair(settings, progress)) {
            progress.say("Started " + nodes);
            progress.say("Loading " + source.description());
            long loaded = nodes.load(source);

            progress.say("Moving " + Sizes.count(loaded) + " entries" + writersNote());
            NodePair.Move move = nodes.move(loaded, report != null);

            progress.say("Comparing the nodes");
            NodePair.Reports reports = nodes.inspect();
            checkNoneLost(loaded, reports.supplier().entries());
            result = new RebalanceResult(settings, move, reports.supplier(), reports.demander());

            if (out != null && result.nodesAgree()) {
                progress.say("Writing " + out.file().path());
                out.write(sink -> nodes.export(reports.demander().entries(), sink));
            }
            if (report != null) {
                progress.say("Writing " + report.file().path());
                report.write("Rebalance of " + source.description(), result.toHtml() + nodes.draw());
            }
        }
        progress.say("Stopped both nodes");
        return result;
    }

    private String writersNote() {
        return settings.writers() == 0 ? "" : " while writers change and remove some of them";
    }

    /** Equal digests would not show a row that neither node has. */
    private void checkNoneLost(long loaded, long held) {
        if (settings.writers() == 0 && held != loaded) {
            throw CommandException.failed(
                    "The supplier holds %s of the %s rows loaded. This is a bug: please report it."
                            .formatted(Sizes.count(held), Sizes.count(loaded)));
        }
    }
}
