package dev.shardleaf.cli.directory;

import dev.shardleaf.Store;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.output.TextFile;
import dev.shardleaf.cli.report.ReportFile;
import dev.shardleaf.cli.report.StoreReport;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "report",
        description = "Draw a store's pages, free list and partitions as one HTML page.",
        footer = {
            "",
            "Fields of the --json result:",
            "  entries  Rows in all tables",
            "  file     The page that was written"
        })
final class ReportCommand extends StoreCommand {
    @Option(names = "--out", paramLabel = "FILE.html", required = true, description = "The page to write.")
    Path outPath = Path.of("");

    ReportCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        checkHoldsStore();
        checkOutside(outPath, "--out");
        var file = new ReportFile(TextFile.checked(outPath, "--out", null));
        try (Store store = openToRead()) {
            var report = new StoreReport(store);
            file.write("Store " + directory, report.directoryHeadline() + report.sections());

            print(
                    "Wrote " + outPath,
                    new JsonObject().add("entries", report.rows()).add("file", outPath.toString()));
        }
    }
}
