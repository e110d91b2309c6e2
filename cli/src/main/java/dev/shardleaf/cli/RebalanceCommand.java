package dev.shardleaf.cli;

import dev.shardleaf.IndexKind;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Subcommand;
import dev.shardleaf.cli.data.RowSource;
import dev.shardleaf.cli.input.InputFile;
import dev.shardleaf.cli.load.FileSource;
import dev.shardleaf.cli.node.NodeSettings;
import dev.shardleaf.cli.node.NodeSettings.Strategy;
import dev.shardleaf.cli.options.Checks;
import dev.shardleaf.cli.options.Converters;
import dev.shardleaf.cli.options.MemoryOption;
import dev.shardleaf.cli.options.ThrottleOption;
import dev.shardleaf.cli.output.OutputFile;
import dev.shardleaf.cli.output.TextFile;
import dev.shardleaf.cli.report.ReportFile;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code shardleaf rebalance}, and the checks that come before any node is started. */
@Command(
        name = "rebalance",
        description = "Start two nodes, load one, move its partitions to the other, and compare them.",
        footer = {
            "",
            "Fields of the --json result (the supplier is the first node, and the demander the second):",
            "  entries, payloadBytes      The demander's rows, and the bytes of their keys and values",
            "  seconds                    The time of the move, without loading and comparing",
            "  entriesPerSecond           entries divided by seconds",
            "  megabytesPerSecond         payloadBytes divided by seconds, in millions of bytes",
            "  usedBytes, bytesPerEntry   Memory that the demander uses, with its indexes",
            "  writes                     Puts and removals that the writers made",
            "  rolledBack                 Rows discarded on arrival because a writer had changed their key",
            "  supplierDigest, demanderDigest",
            "                             A hash of each node's rows, as 16 hex digits",
            "  supplierHeapBytesPerEntry, demanderHeapBytesPerEntry",
            "                             Heap that the node allocated during the move, divided by entries",
            "  partitions, index, strategy, writers",
            "                             The options as given",
            "",
            "A run that fails prints no result, unless the failure is that the nodes differ. A small table",
            "may move before the first write, so use --throttle to see rows rolled back.",
            "",
            "Each node is a JVM with a heap of 64 MiB. Give it extra flags in SHARDLEAF_NODE_FLAGS. It does",
            "not inherit JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS or _JAVA_OPTIONS."
        })
final class RebalanceCommand extends Subcommand {
    /** A table can have more, but each one in use takes some of a node's small heap. */
    private static final int MAX_PARTITIONS = 16_384;

    private static final int MAX_WRITERS = 256;

    @Parameters(arity = "0..1", paramLabel = "FILE", description = "A file, as for load. Default: generated entries.")
    @Nullable
    Path file;

    @Mixin
    FileOptions fileOptions = new FileOptions();

    @Mixin
    GeneratorOptions generatorOptions = new GeneratorOptions();

    @Option(
            names = "--partitions",
            paramLabel = "N",
            description = "The number of partitions. Default: ${DEFAULT-VALUE}.")
    int partitions = 1024;

    @Option(
            names = "--index",
            paramLabel = "tree|hash",
            converter = Converters.ToIndex.class,
            description = "The kind of index. Default: tree.")
    IndexKind index = IndexKind.TREE;

    @Option(
            names = "--strategy",
            paramLabel = "batch|single",
            converter = Converters.ToStrategy.class,
            description = "Store what arrives in batches, or row by row. Default: batch.")
    Strategy strategy = Strategy.BATCH;

    @Option(
            names = "--writers",
            paramLabel = "N",
            description = "Threads that put and remove rows during the move, and so change the data. Default: 0.")
    int writers;

    @Mixin
    final ThrottleOption throttle = new ThrottleOption();

    @Mixin
    final MemoryOption memory = new MemoryOption();

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "Write the second node's rows, in no order: as JSON Lines to *.jsonl, or else as CSV.")
    @Nullable
    Path outPath;

    @Option(names = "--raw", description = "In CSV, put no apostrophe before cells that look like formulas.")
    boolean raw;

    @Option(
            names = "--report",
            paramLabel = "FILE.html",
            description = "Draw the move's speed and the second node's pages as one HTML page.")
    @Nullable
    Path reportPath;

    RebalanceCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        NodeSettings settings = checkedSettings();
        try (RowSource source = openSource()) {
            OutputFile outFile =
                    outPath == null ? null : OutputFile.checked(outPath, inputPath(), source.layout(), raw);
            RebalanceResult result = new Rebalance(settings, progress).run(source, outFile, checkedReport(outFile));
            print(result.toText(), result.toJson());
            if (!result.nodesAgree()) {
                throw CommandException.failed("The nodes hold different data. This is a bug: please report it.");
            }
        }
    }

    private NodeSettings checkedSettings() {
        Checks.range("--partitions", partitions, 1, MAX_PARTITIONS);
        Checks.range("--writers", writers, 0, MAX_WRITERS);
        return new NodeSettings(partitions, index, memory.maxBytes(), strategy, writers, throttle.maxBytesPerSecond());
    }

    private @Nullable ReportFile checkedReport(@Nullable OutputFile outFile) {
        if (reportPath == null) {
            return null;
        }
        TextFile report = TextFile.checked(reportPath, "--report", inputPath());
        if (outFile != null) {
            report.checkIsNot(outFile.file());
        }
        return new ReportFile(report);
    }

    private RowSource openSource() {
        if (file == null) {
            if (fileOptions.anyGiven()) {
                throw CommandException.badInput("--key and the other input options describe a file. Name one.");
            }
            return generatorOptions.open(memory.maxBytes());
        }
        if (generatorOptions.anyGiven()) {
            throw CommandException.badInput(
                    "--entries and --value-size describe generated data. Leave them out, or leave out the file.");
        }
        return new FileSource(fileOptions.open(file, progress), memory.maxBytes());
    }

    private @Nullable Path inputPath() {
        return file == null || InputFile.isStandardInput(file) ? null : file;
    }
}
