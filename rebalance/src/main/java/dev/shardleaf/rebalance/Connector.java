package dev.shardleaf.rebalance;

import java.io.IOException;
import java.nio.channels.ByteChannel;

/**
 * Reaches a supplier over the host's own transport, which can be any ordered stream of bytes. The host passes the far
 * end to {@link SupplyServer#serve}.
 *
 * <p>Resuming, timeouts and the token work as over TCP. Each end of a connection uses two threads. Netty need not be on
 * the class path, though the module path requires it. This program moves a table through two pipes:
 *
 * <pre>{@code
 * import dev.shardleaf.*;
 * import dev.shardleaf.rebalance.*;
 * import java.io.IOException;
 * import java.nio.ByteBuffer;
 * import java.nio.channels.ByteChannel;
 * import java.nio.channels.Pipe;
 * import java.time.Duration;
 *
 * public class OwnTransport {
 *     public static void main(String[] args) {
 *         try (Store a = Store.builder().open();
 *              Store b = Store.builder().open();
 *              SupplyServer server = SupplyServer.builder(a).startWithoutSocket()) {
 *             a.table("users", Codecs.LONG, Codecs.STRING).put(1L, "Ada");
 *
 *             Connector connector = () -> {
 *                 Pipe up = Pipe.open();
 *                 Pipe down = Pipe.open();
 *                 server.serve(new Duplex(up.source(), down.sink()));
 *                 return new Duplex(down.source(), up.sink());
 *             };
 *             try (Transfer transfer = Transfer.builder(b, connector, "users").follow(true).start()) {
 *                 transfer.handoff(Duration.ofMinutes(1));
 *             }
 *             System.out.println(b.table("users", Codecs.LONG, Codecs.STRING).get(1L));
 *         }
 *     }
 *
 *     record Duplex(Pipe.SourceChannel in, Pipe.SinkChannel out) implements ByteChannel {
 *         public int read(ByteBuffer bytes) throws IOException { return in.read(bytes); }
 *         public int write(ByteBuffer bytes) throws IOException { return out.write(bytes); }
 *         public boolean isOpen() { return in.isOpen(); }
 *         public void close() throws IOException { try (in) { out.close(); } }
 *     }
 * }
 * }</pre>
 */
@FunctionalInterface
public interface Connector {
    /**
     * Opens a stream of bytes to the supplier: once at the start, and again after each cut. The call may block. It runs
     * on a thread of the transfer's.
     *
     * @return a blocking channel that one thread can read while another writes. The transfer closes it.
     * @throws IOException if the supplier cannot be reached, which the transfer treats as a connection that was cut
     */
    ByteChannel connect() throws IOException;
}
