package dev.shardleaf.cli.directory;

import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.TableOptions;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.StopHook;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.options.Checks;
import dev.shardleaf.cli.options.ThrottleOption;
import dev.shardleaf.rebalance.Transfer;
import dev.shardleaf.rebalance.TransferException;
import dev.shardleaf.rebalance.TransferProgress;
import dev.shardleaf.rebalance.internal.demand.TableInquiry;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "pull",
        description = "Copy tables from a node that serves them into a directory.",
        footer = {
            "",
            "Fields of the --json result:",
            "  tables         The names of the tables that were pulled",
            "  entries        Rows that those tables hold afterwards",
            "  received       Rows that this pull received",
            "  payloadBytes   The bytes of their keys and values",
            "  seconds        The time of the transfers",
            "  reconnections  How often a broken connection was opened again",
            "  usedBytes      Memory that the store uses, with its indexes",
            "",
            "If the other node cannot be reached at the start, the command fails at once. A wrong address,",
            "secret or table name creates no directory."
        })
final class PullCommand extends StoreCommand {
    private static final int MAX_TIMEOUT_SECONDS = 86_400;
    private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(100);
    private static final String HOW_TO_GO_ON =
            "Complete partitions are kept: pull again with --replace to get the rest.";

    /**
     * The end of the message with which a supplier refuses a copy whose history differs from its own. That advice is
     * for programs: no command drops a partition.
     */
    private static final String ADVICE_TO_DROP = "drop() this one first.";

    @Parameters(paramLabel = "HOST:PORT", description = "The address on which the other node runs serve.")
    String supplier = "";

    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "A table to copy. Can be repeated. Default: every table.")
    List<String> tables = new ArrayList<>();

    @Option(
            names = "--partition",
            paramLabel = "N",
            split = ",",
            description = "The partitions to copy. In a new table, the others are EVICTED. Default: all.")
    List<Integer> partitions = new ArrayList<>();

    @Option(names = "--replace", description = "Replace the rows that are here. Partitions that match are skipped.")
    boolean replace;

    @Mixin
    final ThrottleOption throttle = new ThrottleOption();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for a silent node or a broken connection. Default: ${DEFAULT-VALUE}.")
    int timeoutSeconds = 30;

    @Mixin
    Credentials credentials = new Credentials();

    private @Nullable String token;
    private @Nullable SSLContext tls;

    PullCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        checkOptions();
        InetSocketAddress address = Addresses.parse(supplier);
        token = credentials.readToken();
        tls = credentials.readTls();
        List<String> names = chooseTables(address); // First, so that a wrong address or secret creates no directory.
        var result = new PullResult();
        Store store = open(false);
        try (var stop = StopHook.interrupting();
                store) {
            checkNoRowsInTheWay(store, names);
            for (String name : names) {
                result.add(name, pull(describe(store, address, name), name, stop));
            }
            result.finish(store);
        }
        print(result.toText(supplier), result.toJson());
    }

    private void checkOptions() {
        Checks.range("--timeout", timeoutSeconds, 1, MAX_TIMEOUT_SECONDS);
        partitions.forEach(number -> Checks.range("--partition", number, 0, TableOptions.MAX_PARTITIONS - 1));
        Checks.directoryToWrite(directory);
    }

    private List<String> chooseTables(InetSocketAddress address) {
        Token secret = token == null ? Token.NONE : Token.of(token);
        List<String> offered = TableInquiry.ask(address, tls, secret, Duration.ofSeconds(timeoutSeconds));
        if (offered.isEmpty()) {
            throw CommandException.failed("The node at %s has no tables. Check its --dir.".formatted(supplier));
        }
        for (String name : tables) {
            if (!offered.contains(name)) {
                throw CommandException.badInput("The node at %s has no table %s. Give --table with one of %s."
                        .formatted(supplier, Text.quote(name), Text.quoteAll(offered)));
            }
        }
        return tables.isEmpty() ? offered : tables.stream().distinct().toList();
    }

    /** A transfer would refuse too, but only when its table's turn has come. */
    private void checkNoRowsInTheWay(Store store, List<String> names) {
        for (String name : names) {
            if (!replace && store.tableNames().contains(name) && new TextTable(store, name).hasRowsIn(partitions)) {
                throw CommandException.badInput(
                        "Table %s has rows in %s. Give --replace to make it equal to the other node's, or use another --dir."
                                .formatted(Text.quote(name), directory));
            }
        }
    }

    private Transfer.Builder describe(Store store, InetSocketAddress address, String name) {
        Transfer.Builder builder = Transfer.builder(store, address, name)
                .replace(replace)
                .maxBytesPerSecond(throttle.maxBytesPerSecond())
                .timeout(Duration.ofSeconds(timeoutSeconds));
        if (!partitions.isEmpty()) {
            builder.partitions(partitions.stream().mapToInt(Integer::intValue).toArray());
        }
        if (token != null) {
            builder.token(token);
        }
        return tls == null ? builder : builder.tls(tls);
    }

    private TransferProgress pull(Transfer.Builder builder, String name, StopHook stop) {
        boolean started = false;
        try (Transfer transfer = builder.start()) {
            started = true;
            progress.say("Pulling %s from %s".formatted(Text.quote(name), supplier));
            while (!transfer.tryAwait(PROGRESS_INTERVAL)) {
                progress.count(transfer.progress().rows(), transfer.progress().expectedRows());
            }
            progress.endCount();
            return transfer.progress();
        } catch (TransferException e) {
            if (stop.isStopping()) {
                progress.say("Stopped. " + HOW_TO_GO_ON);
            }
            String message = String.valueOf(e.getMessage());
            if (message.contains(ADVICE_TO_DROP)) {
                throw CommandException.failed(
                        message.substring(0, message.indexOf(ADVICE_TO_DROP)) + "pull into a new --dir.");
            }
            String reason = e.getCause() instanceof StoreFullException
                    ? CommandException.outOfRoom(memory.maxBytes()).getMessage()
                    : message;
            throw CommandException.failed(started ? reason + " " + HOW_TO_GO_ON : String.valueOf(reason));
        }
    }
}
