package dev.shardleaf.it.limits;

import static dev.shardleaf.it.limits.PastTheLimits.badArgument;
import static dev.shardleaf.it.limits.PastTheLimits.forEver;
import static dev.shardleaf.it.limits.PastTheLimits.refused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import dev.shardleaf.rebalance.SupplyServer;
import dev.shardleaf.rebalance.Transfer;
import dev.shardleaf.rebalance.TransferException;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** The limits of a supply server, which listens on loopback in this JVM. */
final class TransferLimits {
    private static final int MAX_HANDSHAKES = 32;
    private static final int HEADER_BYTES = 40;

    private TransferLimits() {}

    static void passAll() throws IOException {
        try (Store source = Store.builder().maxMemory(1 << 20).open();
                Store target = Store.builder().maxMemory(1 << 20).open();
                SupplyServer server = SupplyServer.builder(source).start()) {
            source.table("t", Codecs.LONG, Codecs.LONG, TableOptions.defaults().partitions(100));
            String[] names = IntStream.range(0, 256).mapToObj(Integer::toString).toArray(String[]::new);
            badArgument("tables in a transfer", "255", () -> Transfer.builder(target, server.address(), names));
            badArgument(
                    "a timeout", "7 days", () -> SupplyServer.builder(source).timeout(Duration.ofDays(8)));
            frame(server);
            connections(server);
            transfers(server, target);
        }
    }

    private static void frame(SupplyServer server) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.put("SHLF".getBytes(UTF_8)).putShort((short) 2).putShort((short) 2); // A HELLO of version 2.
        header.putLong(0).putLong(0).putInt(0).putInt(Integer.MAX_VALUE).putInt(0); // With 2 GiB of fields.
        CRC32C checksum = new CRC32C();
        checksum.update(header.array(), 0, header.position());
        header.putInt((int) checksum.getValue());
        try (Socket socket = connect(server)) {
            socket.getOutputStream().write(header.array());
            assertThat(lastWords(socket)).contains("the limit is 524288");
        }
    }

    private static void connections(SupplyServer server) throws IOException {
        List<Socket> silent = new ArrayList<>();
        while (silent.size() <= MAX_HANDSHAKES) {
            silent.add(connect(server));
        }
        assertThat(lastWords(silent.get(0))).contains("too many connections");
        for (Socket socket : silent) {
            socket.close();
        }
    }

    private static void transfers(SupplyServer server, Store target) {
        List<Transfer> running = new ArrayList<>();
        refused(
                "transfers",
                "64",
                TransferException.class,
                () -> forEver(partition -> running.add(Transfer.builder(target, server.address(), "t")
                        .partitions((int) partition)
                        .follow(true)
                        .start())));
        assertThat(running)
                .hasSize(64)
                .noneMatch(transfer -> transfer.completion().isDone());
        running.forEach(Transfer::close);
    }

    private static Socket connect(SupplyServer server) throws IOException {
        Socket socket =
                new Socket(server.address().getAddress(), server.address().getPort());
        socket.setSoTimeout(10_000);
        return socket;
    }

    /** Returns all that the server sends until it ends the connection. */
    private static String lastWords(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
}
