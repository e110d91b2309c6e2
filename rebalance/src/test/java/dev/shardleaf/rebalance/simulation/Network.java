package dev.shardleaf.rebalance.simulation;

import dev.shardleaf.rebalance.internal.transport.Acceptor;
import dev.shardleaf.rebalance.internal.transport.ByteReceiver;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** A clock, and connections that cut, delay, lose, repeat and damage frames as a seed decides. */
public final class Network extends SimulatedClock {
    private static final int ROW_BYTES_OFFSET = 24;
    private static final int FIELD_BYTES_OFFSET = 28;
    private static final int REMEMBERED_FRAMES = 50;

    private final SplittableRandom random;
    private final List<Pipe> pipes = new ArrayList<>();
    private final List<byte[]> pastSupply = new ArrayList<>();
    private final List<byte[]> pastDemand = new ArrayList<>();
    private final FrameReader reader = FrameReader.forDemander();
    private long patches;
    private double faultRate;

    public Network(SplittableRandom random) {
        this.random = random;
    }

    /** Sets the chance that something happens to a frame. */
    public void faultRate(double rate) {
        faultRate = rate;
    }

    public Dialer dialer(String name, Supplier<Acceptor> server) {
        return new Dialer() {
            @Override
            public Transport dial(ByteReceiver demander) {
                Pipe up = new Pipe(pastDemand);
                Pipe down = new Pipe(pastSupply);
                up.reverse = down;
                down.reverse = up;
                down.receiver = demander;
                up.receiver = server.get().accept(down);
                pipes.add(up);
                pipes.add(down);
                return up;
            }

            @Override
            public String name() {
                return name;
            }
        };
    }

    /** Loses everything in flight, as when a process dies. A silent cut leaves the other side to find out. */
    void cutAll(boolean silently) {
        pipes.forEach(pipe -> pipe.cut(silently));
    }

    /** Holds back everything that is now connected. */
    void stall(long millis) {
        pipes.forEach(pipe -> pipe.stalledUntil = nanos() + millis * 1_000_000);
    }

    /** Returns how many patches that change a row have arrived. */
    long patches() {
        return patches;
    }

    private void countPatches(byte[] frame) {
        if (reader.read(ByteBuffer.wrap(frame)) && reader.type() == FrameType.SUPPLY) {
            boolean isPatch = false;
            for (Sections section = reader.sections(); section.next(); ) {
                patches += isPatch && section.rowCount() > 0 ? 1 : 0;
                isPatch =
                        section.kind() == SectionKind.PATCH || (isPatch && section.kind() == SectionKind.COMMIT_BEGIN);
            }
        }
    }

    public void deliverSome() {
        for (Pipe pipe : List.copyOf(pipes)) {
            for (int frames = random.nextInt(4); frames > 0 && nanos() >= pipe.stalledUntil; frames--) {
                pipe.deliverNext();
            }
        }
    }

    /** One direction of a connection. */
    private final class Pipe implements Transport {
        private final List<byte[]> past;
        private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
        private final ArrayDeque<byte[]> frames = new ArrayDeque<>();
        private Pipe reverse;
        private ByteReceiver receiver;
        private long stalledUntil;
        private boolean closed;
        private boolean silent;

        Pipe(List<byte[]> past) {
            this.past = past;
        }

        @Override
        public void send(ByteBuffer bytes) {
            byte[] copy = new byte[bytes.remaining()];
            bytes.get(copy);
            partial.writeBytes(copy);
            ByteBuffer frame = ByteBuffer.wrap(partial.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
            if (frame.limit()
                    == FrameHeader.BYTES + frame.getInt(ROW_BYTES_OFFSET) + frame.getInt(FIELD_BYTES_OFFSET)) {
                partial.reset();
                if (!closed) {
                    frames.addLast(frame.array());
                }
            }
        }

        @Override
        public void lend(ByteBuffer bytes) {
            send(bytes);
        }

        @Override
        public void close() {
            closed = true;
        }

        void cut(boolean silently) {
            frames.clear();
            closed = true;
            silent = silently;
        }

        void deliverNext() {
            byte[] frame = frames.pollFirst();
            if (frame != null && random.nextDouble() < faultRate) {
                deliverBadly(frame);
            } else if (frame != null) {
                deliver(frame, frame.length);
                countPatches(frame);
                remember(frame);
            } else if (closed && pipes.remove(this) && !silent) {
                receiver.disconnected("the connection was cut");
            }
        }

        private void deliverBadly(byte[] frame) {
            switch (random.nextInt(6)) {
                case 0 -> { // Cut in the middle of the frame.
                    deliver(frame, random.nextInt(frame.length));
                    cut(random.nextInt(8) == 0);
                    reverse.cut(random.nextInt(8) == 0);
                }
                case 1 -> { // Delayed.
                    frames.addFirst(frame);
                    stalledUntil = nanos() + random.nextLong(1_000_000_000);
                }
                case 2 -> { // Repeated.
                    deliver(frame, frame.length);
                    frames.addFirst(frame);
                }
                case 3 -> { // Damaged.
                    frame[random.nextInt(frame.length)] ^= (byte) (1 << random.nextInt(8));
                    deliver(frame, frame.length);
                }
                case 4 -> { // Overtaken by an old frame, perhaps of another session or transfer.
                    frames.addFirst(frame);
                    if (!past.isEmpty()) {
                        frames.addFirst(past.get(random.nextInt(past.size())).clone());
                    }
                }
                default -> {} // Lost.
            }
        }

        private void deliver(byte[] frame, int length) {
            int cut = random.nextInt(length + 1);
            receiver.received(ByteBuffer.wrap(frame, 0, cut));
            receiver.received(ByteBuffer.wrap(frame, cut, length - cut));
        }

        private void remember(byte[] frame) {
            if (past.size() < REMEMBERED_FRAMES) {
                past.add(frame);
            } else {
                past.set(random.nextInt(REMEMBERED_FRAMES), frame);
            }
        }
    }
}
