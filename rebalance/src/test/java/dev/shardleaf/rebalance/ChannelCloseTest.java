package dev.shardleaf.rebalance;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Table;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A process may exit, or an application be unloaded, as soon as its transfer is closed. */
class ChannelCloseTest extends TwoNodes {
    private volatile long writeMillis;
    private volatile boolean hasWrittenSlowly;

    @Test
    void closingWaitsForTheLastBytes() throws IOException {
        SocketChannel socket = closeWhileWritesTake(100);
        assertThat(hasWrittenSlowly).isTrue();
        assertThat(socket.isOpen()).isFalse();
    }

    @Test
    void closingGivesUpOnAChannelThatTakesNoBytes() throws IOException {
        assertThat(closeWhileWritesTake(60_000).isOpen()).isFalse();
    }

    @Test
    void aConnectThatHangsEndsWithItsTransfer() throws InterruptedException {
        List<Thread> connecting = new CopyOnWriteArrayList<>();
        Connector hangs = () -> {
            connecting.add(Thread.currentThread());
            sleep(60_000);
            throw new IOException("no answer");
        };
        assertThatThrownBy(Transfer.builder(target, hangs, USERS).timeout(Duration.ofMillis(200))::start)
                .hasMessageContaining("silent");

        assertThat(connecting).isNotEmpty();
        for (Thread thread : connecting) {
            thread.join(500);
            assertThat(thread.isAlive()).isFalse();
        }
    }

    @Test
    void anUnresolvedAddressIsResolved() {
        Table<Long, String> users = load(source, 2, 10);
        InetSocketAddress address = InetSocketAddress.createUnresolved(
                server.address().getAddress().getHostAddress(), server.address().getPort());
        run(Transfer.builder(target, address, USERS));
        assertSame(users, users(target));
    }

    private SocketChannel closeWhileWritesTake(long millis) throws IOException {
        load(source, 1, 10);
        SocketChannel socket = closeLater(SocketChannel.open(server.address()));
        Transfer transfer = run(
                Transfer.builder(target, () -> new SlowChannel(socket), USERS).follow(true));
        writeMillis = millis;
        transfer.close();
        return socket;
    }

    private static void sleep(long millis) throws InterruptedIOException {
        try {
            MILLISECONDS.sleep(millis);
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }

    private final class SlowChannel implements ByteChannel {
        private final SocketChannel socket;

        SlowChannel(SocketChannel socket) {
            this.socket = socket;
        }

        @Override
        public int read(ByteBuffer bytes) throws IOException {
            return socket.read(bytes);
        }

        @Override
        public int write(ByteBuffer bytes) throws IOException {
            long millis = writeMillis;
            sleep(millis);
            hasWrittenSlowly = millis > 0;
            return socket.write(bytes);
        }

        @Override
        public boolean isOpen() {
            return socket.isOpen();
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
