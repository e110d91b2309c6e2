package dev.shardleaf.rebalance.internal.supply;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.ShardleafException;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.transport.Reasons;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.Hello;
import dev.shardleaf.rebalance.internal.wire.TableNames;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.internal.wire.Welcome;
import dev.shardleaf.rebalance.internal.wire.WireException;
import org.jspecify.annotations.Nullable;

/** The supplier's end of a connection. It checks the handshake, and then passes frames to a {@link SupplySession}. */
final class SupplierConnection extends Connection implements Follower {
    private final Supplier supplier;
    private final SupplierSettings settings;
    private final byte[] nonce;
    private int attempt;
    private boolean listed;
    private @Nullable SupplySession session;

    SupplierConnection(Supplier supplier, SupplierSettings settings, Scheduler scheduler, Transport transport) {
        super(scheduler, FrameReader.forSupplier());
        this.supplier = supplier;
        this.settings = settings;
        nonce = settings.token().nonce();
        open(transport);
        send(fields().putBytes(nonce).toFrame(FrameType.GREETING, 0, 0));
    }

    @Override
    public boolean hasApplied(TransferTable table, int partition, long position) {
        return session != null && session.hasApplied(table, partition, position);
    }

    @Override
    public void endSession(Goodbye why) {
        if (session != null) {
            supplier.drop(session, why);
        }
    }

    /** Which of its transfer's connections this is. */
    int attempt() {
        return attempt;
    }

    @Override
    protected void handshake(FrameReader frame) {
        if (frame.type() != FrameType.HELLO && frame.type() != FrameType.LIST) {
            return;
        }
        byte[] demanderNonce = frame.fields().getBytes();
        settings.token().check(frame.fields().getBytes(), frame.type(), nonce, demanderNonce);
        if (frame.type() == FrameType.HELLO) {
            welcome(frame, demanderNonce);
        } else {
            listTables(demanderNonce);
        }
    }

    /** The demander ends the connection once it has read the names. It is answered only once. */
    private void listTables(byte[] demanderNonce) {
        if (!listed) {
            listed = true;
            FieldWriter fields = fields().putBytes(settings.token().proof(FrameType.TABLES, nonce, demanderNonce));
            send(TableNames.writeTo(fields, supplier.tableNames()).toFrame(FrameType.TABLES, 0, 0));
        }
    }

    private void welcome(FrameReader frame, byte[] demanderNonce) {
        Token token = settings.token();
        Hello hello = Hello.readFrom(frame.fields());
        attempt = hello.attempt();

        SupplySession resumed = supplier.resume(hello, frame.session(), frame.number());
        SupplySession joined = resumed != null ? resumed : supplier.open(this, hello);
        session = joined; // At once, so that a refusal below ends it.
        Welcome welcome = Offer.describe(joined.tables(), hello, settings.timeoutMillis());
        send(welcome.writeTo(fields().putBytes(token.proof(FrameType.WELCOME, nonce, demanderNonce)))
                .toFrame(FrameType.WELCOME, joined.id(), joined.requestsApplied()));
        establish(joined.id(), settings.timeoutMillis(), hello.timeoutMillis());
        if (resumed != null) {
            resumed.resume(this, frame.number());
        }
    }

    @Override
    protected void handle(FrameReader frame) {
        switch (frame.type()) {
            case ACK -> requireNonNull(session).onAck(frame);
            case REQUEST -> requireNonNull(session).onRequest(frame);
            default -> {} // A repeat of the handshake.
        }
    }

    @Override
    protected void failed(Throwable cause) {
        end(goodbyeFor(cause));
        supplier.noteRefusal(cause);
    }

    @Override
    protected void rejected(WireException cause) {
        supplier.noteRefusal(cause);
    }

    /** The store's own exceptions are passed on in their words. Anything else is reported as a fault of this node. */
    static Goodbye goodbyeFor(Throwable cause) {
        String prefix = cause instanceof ShardleafException ? "" : "the supplier failed: ";
        return new Goodbye(false, prefix + Reasons.of(cause));
    }

    @Override
    protected void ended(Goodbye why) {
        if (session != null && !why.retryable()) {
            supplier.drop(session, why);
        }
    }
}
