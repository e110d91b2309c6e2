package dev.shardleaf.rebalance.example;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/** Starts the nodes' processes, each node always on the same two ports, and kills all of them when it is closed. */
final class Cluster implements AutoCloseable {
    static final List<String> NAMES = List.of("A", "B", "C", "D");

    private final String clusterName = UUID.randomUUID().toString();
    private final String token = UUID.randomUUID().toString();
    private final List<Integer> ports = freePorts(2 * NAMES.size());
    private final Map<String, NodeProcess> latest = new HashMap<>();
    private final List<NodeProcess> started = new CopyOnWriteArrayList<>();
    private final Path log = Files.createTempFile("shardleaf-example", ".log");
    private final Ledger ledger;

    Cluster(Ledger ledger) throws IOException {
        this.ledger = ledger;
        log.toFile().deleteOnExit();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Starts a node with an empty store. It joins when it is told to. */
    NodeProcess start(String name) throws IOException {
        int index = NAMES.indexOf(name);
        String hosts = ports.stream()
                .limit(NAMES.size())
                .map(port -> "127.0.0.1[" + port + "]")
                .collect(Collectors.joining(","));
        List<String> arguments = List.of(
                "-Dmembership.port=" + ports.get(index),
                "-Dmembership.hosts=" + hosts,
                NodeMain.class.getName(),
                clusterName,
                name,
                ports.get(NAMES.size() + index).toString());
        NodeProcess node = new NodeProcess(name, arguments, token, log, ledger);
        started.add(node);
        latest.put(name, node);
        return node;
    }

    NodeProcess node(String name) {
        return requireNonNull(latest.get(name), name);
    }

    /** Returns what the nodes have written to standard error. */
    String log() throws IOException {
        return Files.readString(log);
    }

    @Override
    public void close() {
        started.forEach(NodeProcess::kill);
    }

    /** They are below the range that the system hands out, so that no other socket is given one while its node is down. */
    private static List<Integer> freePorts(int count) throws IOException {
        List<Integer> free = new ArrayList<>();
        for (int port = ThreadLocalRandom.current().nextInt(20_000, 30_000); free.size() < count; port++) {
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                free.add(socket.getLocalPort());
            } catch (BindException taken) {
                if (port > 32_000) {
                    throw taken;
                }
            }
        }
        return free;
    }
}
