package dev.shardleaf.rebalance.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shardleaf.Store;
import dev.shardleaf.rebalance.Replicator;
import dev.shardleaf.rebalance.ReplicatorProgress;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jgroups.JChannel;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/** A node's process. It takes commands on standard input, answers each with a line, and ends when that input does. */
public final class NodeMain {
    static final String TOKEN_VARIABLE = "EXAMPLE_TOKEN";

    private NodeMain() {}

    /** Takes the cluster's name, the node's name, and the replicator's port. */
    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        try (Store store = Store.builder().maxMemory(64L << 20).open()) {
            Chains chains = new Chains(store);
            try (JChannel channel = new JChannel("membership.xml").name(args[1]);
                    Replicator replicator = Replicator.builder(store, Chains.TABLE)
                            .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[2])))
                            .token(requireNonNull(System.getenv(TOKEN_VARIABLE), TOKEN_VARIABLE))
                            .timeout(Duration.ofSeconds(1))
                            .start()) {
                serve(args[0], channel, replicator, chains);
            }
        }
    }

    private static void serve(String cluster, JChannel channel, Replicator replicator, Chains chains) throws Exception {
        ClusterNode node = new ClusterNode(channel, replicator);
        Writers writers = new Writers(chains, replicator);
        writers.start();
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String command = commands.readLine(); command != null; command = commands.readLine()) {
            switch (command) {
                case "join" -> node.join(cluster);
                case "leave" -> node.leave();
                case "stop writing" -> writers.stop();
                case "list" -> chains.links().forEach(link -> System.out.println("holds " + link.format()));
                case "status" -> {}
                default -> throw new IllegalArgumentException("There is no command '" + command + "'.");
            }
            System.out.println("status " + status(channel.getView(), replicator.progress()));
        }
        writers.stop();
    }

    private static String status(@Nullable View view, ReplicatorProgress progress) {
        if (view == null) {
            return "outside";
        }
        long id = view.getViewId().getId();
        if (progress.assignment() == id && progress.partitionsSettled() == progress.partitions()) {
            return "settled over " + view.size() + " in view " + id;
        }
        return "in view " + view + " with " + progress;
    }
}
