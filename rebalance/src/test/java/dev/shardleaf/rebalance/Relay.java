package dev.shardleaf.rebalance;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Passes connections on to a server of the test's, and does something to the supply after so many bytes of each. */
final class Relay implements AutoCloseable {
    enum Fault {
        CUT,
        FLIP_A_BIT,
        FALL_SILENT
    }

    private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final Fault fault;
    private volatile boolean silent;

    Relay(InetSocketAddress server, Fault fault, long afterBytes) throws IOException {
        this.fault = fault;
        spawn(() -> {
            while (true) {
                Socket demander = listener.accept();
                sockets.add(demander);
                Socket supplier = new Socket(server.getAddress(), server.getPort());
                sockets.add(supplier);
                spawn(() -> pump(demander, supplier, Long.MAX_VALUE));
                spawn(() -> pump(supplier, demander, afterBytes));
            }
        });
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    private void pump(Socket from, Socket to, long faultAt) throws IOException {
        try (from;
                to) {
            InputStream in = from.getInputStream();
            byte[] buffer = new byte[8192];
            long passed = 0;
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                if (passed <= faultAt && faultAt < passed + length) {
                    if (fault == Fault.CUT) {
                        return;
                    }
                    buffer[(int) (faultAt - passed)] ^= 1;
                    silent = fault == Fault.FALL_SILENT;
                }
                if (!silent) {
                    to.getOutputStream().write(buffer, 0, length);
                }
                passed += length;
            }
        }
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private static void spawn(SocketWork work) {
        new Thread(() -> {
                    try {
                        work.run();
                    } catch (IOException closed) {
                        // That is how every one of these threads ends.
                    }
                })
                .start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
