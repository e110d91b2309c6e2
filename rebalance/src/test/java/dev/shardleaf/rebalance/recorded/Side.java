package dev.shardleaf.rebalance.recorded;

import dev.shardleaf.rebalance.internal.transport.ByteReceiver;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Machine;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.transport.Transport;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** One end of a connection, with no thread and a clock that stands still. It keeps what its machine says. */
final class Side implements Transport, Dialer, Scheduler {
    /** Far more than a few rows need. */
    private static final int POLLS = 100;

    Machine machine;
    ByteReceiver receiver;

    private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
    private final ByteArrayOutputStream said = new ByteArrayOutputStream();

    void hear(byte[] bytes) {
        receiver.received(ByteBuffer.wrap(bytes));
    }

    /** Lets the machine work, and returns what it has said since the last call. */
    byte[] speak() {
        for (int poll = 0; poll < POLLS; poll++) {
            machine.poll();
        }
        byte[] bytes = unsent.toByteArray();
        unsent.reset();
        said.writeBytes(bytes);
        return bytes;
    }

    byte[] allSaid() {
        return said.toByteArray();
    }

    @Override
    public void send(ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            unsent.write(bytes.get());
        }
    }

    @Override
    public void lend(ByteBuffer bytes) {
        send(bytes);
    }

    @Override
    public Transport dial(ByteReceiver demander) {
        receiver = demander;
        return this;
    }

    @Override
    public String name() {
        return "recording";
    }

    @Override
    public long nanos() {
        return 0;
    }

    @Override
    public void wake() {}

    @Override
    public void close() {}
}
