package dev.shardleaf.cli.directory;

import dev.shardleaf.Store;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.JsonObject;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.StopHook;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.options.Checks;
import dev.shardleaf.rebalance.SupplyServer;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.util.Set;
import javax.net.ssl.SSLContext;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Let other nodes pull a store's tables, until stopped. The store is only read.",
        footer = {
            "",
            "Fields of the --json result, which is printed as soon as the server listens:",
            "  host, port  Where it listens",
            "  tables      The names of the tables"
        })
final class ServeCommand extends StoreCommand {
    @Option(
            names = "--port",
            paramLabel = "N",
            required = true,
            description = "The port to listen on. 0 picks a free one.")
    int port;

    @Option(
            names = "--bind",
            paramLabel = "HOST",
            description = "Where to listen. Beyond loopback, this needs a token or TLS. Default: ${DEFAULT-VALUE}.")
    String host = "127.0.0.1";

    @Mixin
    Credentials credentials = new Credentials();

    @Option(names = "--allow-insecure", description = "Let anyone who can reach the port read every table.")
    boolean allowInsecure;

    ServeCommand(PrintWriter out, Progress progress) {
        super(out, progress);
    }

    @Override
    public void run() {
        Checks.range("--port", port, 0, Addresses.MAX_PORT);
        InetSocketAddress address = Addresses.resolve(host, port);
        String token = credentials.readToken();
        SSLContext tls = credentials.readTls();
        if (!address.getAddress().isLoopbackAddress() && token == null && tls == null && !allowInsecure) {
            throw CommandException.badInput(
                    "Anyone who can reach %s could read the store. Give --token-file or the --tls options, or else --allow-insecure."
                            .formatted(host));
        }
        try (Store store = openToRead()) {
            SupplyServer.Builder builder =
                    SupplyServer.builder(store).bind(address).allowInsecure(allowInsecure);
            if (token != null) {
                builder.token(token);
            }
            if (tls != null) {
                builder.tls(tls);
            }
            serve(builder, store.tableNames());
        }
    }

    private void serve(SupplyServer.Builder builder, Set<String> tables) {
        try (var stop = StopHook.interrupting();
                SupplyServer server = builder.start()) {
            InetSocketAddress bound = server.address();
            JsonObject result = new JsonObject()
                    .add("host", bound.getAddress().getHostAddress())
                    .add("port", bound.getPort())
                    .addTexts("tables", tables);
            print("Serving %s on %s".formatted(directory, Addresses.format(bound)), result);
            progress.say((tables.isEmpty() ? "No tables" : "Tables: " + Text.quoteAll(tables)) + ". Ctrl-C stops.");
            StopHook.awaitInterrupt();
            progress.say("Stopped.");
        }
    }
}
