package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.Hello;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.internal.wire.Welcome;
import org.jspecify.annotations.Nullable;

/** The demander's end of a connection. It shakes hands, and then passes frames to the {@link Demander}. */
final class DemanderConnection extends Connection {
    private final Demander demander;
    private final Token token;
    private final Hello hello;
    private final @Nullable DemandSession resumable;
    private @Nullable Greeting greeting;

    DemanderConnection(
            Demander demander, Token token, Hello hello, @Nullable DemandSession resumable, Scheduler scheduler) {
        super(scheduler, FrameReader.forDemander());
        this.demander = demander;
        this.token = token;
        this.hello = hello;
        this.resumable = resumable;
    }

    void dial(Dialer dialer) {
        open(dialer.dial(this));
    }

    @Override
    protected void handshake(FrameReader frame) {
        if (greeting == null) {
            if (frame.type() == FrameType.GREETING) {
                greeting = new Greeting(frame, token);
                sayHello(greeting.answer(FrameType.HELLO, fields()));
            }
            return;
        }
        boolean resumed = resumable != null && frame.session() == resumable.id();
        if (frame.type() == FrameType.WELCOME && (resumed || frame.session() == hello.newSession())) {
            greeting.checkReply(frame);
            Welcome welcome = Welcome.readFrom(frame.fields());
            establish(frame.session(), hello.timeoutMillis(), welcome.timeoutMillis());
            if (resumed) {
                demander.resumed(frame.number());
            } else {
                demander.welcomed(hello, welcome);
            }
        }
    }

    private void sayHello(FieldWriter fields) {
        hello.writeTo(fields);
        send(
                resumable == null
                        ? fields.toFrame(FrameType.HELLO, 0, 0)
                        : fields.toFrame(FrameType.HELLO, resumable.id(), resumable.applied()));
    }

    @Override
    protected void handle(FrameReader frame) {
        demander.handle(frame);
    }

    @Override
    protected void failed(Throwable cause) {
        demander.fail(cause);
    }

    @Override
    protected void ended(Goodbye why) {
        demander.lost(why, heardAt());
    }
}
