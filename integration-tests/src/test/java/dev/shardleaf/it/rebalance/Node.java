package dev.shardleaf.it.rebalance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.rebalance.SupplyServer;
import dev.shardleaf.rebalance.Transfer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A second JVM with a 64 MiB heap, and the program that runs in it. It ends when its input does. */
final class Node implements AutoCloseable {
    static final String TABLE = "rows";
    static final int PARTITIONS = 8;
    static final int ROWS = 40_000;
    static final Duration WAIT = Duration.ofSeconds(90);

    private final Process process;
    private final BufferedReader output;

    /** Starts the JVM in one of the roles of {@link #main}. */
    Node(Object... args) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(
                "-Xmx64m",
                "-Duser.home=" + System.getProperty("user.home"),
                "-cp",
                System.getProperty("java.class.path"),
                Node.class.getName()));
        for (Object arg : args) {
            command.add(arg.toString());
        }
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        output = process.inputReader(UTF_8);
    }

    long readNumber() throws IOException {
        return Long.parseLong(output.readLine());
    }

    /** Sends SIGKILL, so the JVM says no goodbye. What it has printed can still be read. */
    void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    List<String> remainingOutput() {
        return output.lines().toList();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    static InetSocketAddress loopback(long port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), (int) port);
    }

    static Table<Long, byte[]> table(Store store) {
        return store.table(
                TABLE, Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(PARTITIONS));
    }

    static Table<Long, byte[]> load(Store store) {
        Table<Long, byte[]> table = table(store);
        for (long key = 0; key < ROWS; key++) {
            table.put(key, (key + "-".repeat(100)).getBytes(UTF_8));
        }
        return table;
    }

    /** Adds values from 16 MiB down to half of that, so that buffers have to grow by steps. */
    static void loadHuge(Store store) {
        for (int step = 0; step < 6; step++) {
            table(store).put(-1L - step, new byte[(16 << 20) - step * 1_500_000]);
        }
    }

    public static void main(String[] args) throws IOException {
        Store store = Store.builder().open();
        InetSocketAddress address = loopback(Long.parseLong(args[1]));
        switch (args[0]) {
            case "supply" -> supply(store, address);
            case "supply-and-write" -> writeWithBackup(store, supply(store, address));
            case "supply-huge" -> {
                loadHuge(store);
                supply(store, address);
            }
            case "pull" -> pull(store, address, Long.parseLong(args[2]));
            default -> throw new IllegalArgumentException(args[0]);
        }
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    }

    private static SupplyServer supply(Store store, InetSocketAddress address) {
        load(store);
        SupplyServer server = SupplyServer.builder(store).bind(address).start();
        System.out.println(server.address().getPort());
        return server;
    }

    /** Prints each new key once a backup has it. */
    private static void writeWithBackup(Store store, SupplyServer server) {
        Table<Long, byte[]> table = table(store);
        for (long key = ROWS; !System.out.checkError(); key++) {
            table.put(key, new byte[] {1});
            int partition = table.partitionOf(key);
            server.awaitBackup(TABLE, partition, table.partition(partition).position(), WAIT)
                    .join();
            System.out.println(key);
        }
    }

    /** Prints 0 once rows are coming, and the copy's digest once it is handed off. */
    private static void pull(Store store, InetSocketAddress address, long bytesPerSecond) {
        Transfer transfer = Transfer.builder(store, address, TABLE)
                .follow(true)
                .maxBytesPerSecond(bytesPerSecond)
                .start();
        while (transfer.progress().rows() == 0) {
            transfer.tryAwait(Duration.ofMillis(10));
        }
        System.out.println(0);
        transfer.handoff(WAIT);
        System.out.println(digestOf(table(store)));
    }

    static long digestOf(Table<?, ?> table) {
        long digest = 0;
        for (int partition = 0; partition < PARTITIONS; partition++) {
            digest += table.partition(partition).digest();
        }
        return digest;
    }
}
