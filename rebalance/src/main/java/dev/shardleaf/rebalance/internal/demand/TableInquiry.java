package dev.shardleaf.rebalance.internal.demand;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.rebalance.TransferException;
import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Loop;
import dev.shardleaf.rebalance.internal.transport.Machine;
import dev.shardleaf.rebalance.internal.transport.Reasons;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.TableNames;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Asks a supplier for the names of its tables, over a connection of its own, in one try. */
public final class TableInquiry extends Connection implements Machine {
    private final Loop loop;
    private final Dialer dialer;
    private final Token token;
    private final long deadline;
    private final CompletableFuture<List<String>> answer = new CompletableFuture<>();
    private @Nullable Greeting greeting;
    private boolean dialled;

    private TableInquiry(Loop loop, Dialer dialer, Token token, Duration timeout) {
        super(loop, FrameReader.forDemander());
        this.loop = loop;
        this.dialer = dialer;
        this.token = token;
        this.deadline = loop.nanos() + timeout.toNanos();
    }

    /** Returns the names, or throws {@link TransferException}. With no token and no TLS, it uses the default secret. */
    public static List<String> ask(
            InetSocketAddress supplier, @Nullable SSLContext tls, Token token, Duration timeout) {
        Token secret = token.orDefault(tls != null);
        Loop loop = Loop.forDialing("shardleaf-inquiry", tls);
        try {
            TableInquiry inquiry = new TableInquiry(loop, loop.dialer(supplier), secret, timeout);
            loop.start(inquiry);
            secret.warmUp();
            return inquiry.answer.join();
        } catch (CompletionException e) {
            throw new TransferException(
                    String.valueOf(requireNonNull(e.getCause()).getMessage()));
        } finally {
            loop.stop();
        }
    }

    @Override
    public long poll() {
        long nanosLeft = deadline - loop.nanos();
        try {
            if (!dialled) {
                dialled = true;
                open(dialer.dial(this));
            } else if (nanosLeft <= 0) {
                end(new Goodbye(false, Demander.SILENT + Demander.NO_GREETING));
            }
        } catch (Throwable e) {
            failed(e);
        }
        return answer.isDone() ? Integer.MAX_VALUE : Math.max(0, nanosLeft);
    }

    @Override
    protected void handshake(FrameReader frame) {
        if (greeting == null && frame.type() == FrameType.GREETING) {
            greeting = new Greeting(frame, token);
            send(greeting.answer(FrameType.LIST, fields()).toFrame(FrameType.LIST, 0, 0));
        } else if (greeting != null && frame.type() == FrameType.TABLES) {
            greeting.checkReply(frame);
            answer.complete(TableNames.readFrom(frame.fields()));
        }
    }

    @Override
    protected void handle(FrameReader frame) {
        throw new AssertionError("An inquiry has no session.");
    }

    @Override
    protected void failed(Throwable cause) {
        ended(new Goodbye(false, Reasons.of(cause)));
    }

    @Override
    protected void ended(Goodbye why) {
        answer.completeExceptionally(
                new TransferException("Supplier " + dialer.name() + " did not list its tables: " + why.sentence()));
    }

    @Override
    public void close() {
        end(new Goodbye(false, "the inquiry has ended"));
    }
}
