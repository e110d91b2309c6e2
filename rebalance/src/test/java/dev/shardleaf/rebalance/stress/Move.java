package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.supply.SupplierSettings;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.simulation.Network;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/** One following transfer of all tables, over the simulated network. It gets on only when it is pumped. */
final class Move {
    private static final ChunkPool CHUNKS = new ChunkPool();
    private static final int TIMEOUT_MILLIS = 6_000;
    private static final int MAX_CALM_PUMPS = 20_000;

    final Node source;
    final Node target;
    final BitSet partitions;
    private final Network network;
    private final Supplier supplier;
    private final Demander demander;
    private final CompletableFuture<Void> handoff = new CompletableFuture<>();
    private boolean handingOff;
    private boolean metShortDisk;

    Move(Setup setup, Node source, Node target, BitSet partitions, SplittableRandom random) {
        this.source = source;
        this.target = target;
        this.partitions = partitions;
        network = new Network(random);
        SupplierSettings supply = new SupplierSettings(Token.NONE, TIMEOUT_MILLIS, 4 << 20, 64);
        supplier = new Supplier(new TransferStore(source.store()), supply, network, CHUNKS);
        DemanderSettings demand = new DemanderSettings(
                random.nextLong(),
                setup.tables().stream().map(TableKind::name).toList(),
                (BitSet) partitions.clone(),
                /* follow= */ true,
                Mode.REPLACE,
                random.nextBoolean() ? 100_000 : Long.MAX_VALUE,
                TIMEOUT_MILLIS,
                Token.NONE,
                null,
                Integer.MAX_VALUE);
        Dialer dialer = network.dialer(source.toString(), () -> link -> supplier.accept(new UntilCrash(link, source)));
        demander = new Demander(new TransferStore(target.store()), demand, List.of(dialer), network);
    }

    /** Lets both sides work a little, with this chance of a fault for each frame. */
    void pump(double faultRate) {
        metShortDisk |= source.diskIsShort() || target.diskIsShort();
        network.faultRate(faultRate);
        network.passMillis(10);
        supplier.poll();
        demander.poll();
        network.deliverSome();
        if (handoff.isCompletedExceptionally()) {
            handoff.join(); // A copy differs from its source.
        }
    }

    /** Pumps until the copies have every write, and returns whether they got there. The action runs after the first pump. */
    boolean catchUp(Runnable meanwhile) {
        CompletableFuture<Void> caughtUp = new CompletableFuture<>();
        demander.catchUp(caughtUp);
        for (int pumps = 0; !caughtUp.isDone() && !hasEnded() && !source.hasCrashed(); pumps++) {
            assertTrue(pumps < MAX_CALM_PUMPS, "The transfer is stuck.");
            pump(0);
            if (pumps == 0) {
                meanwhile.run();
            }
        }
        return caughtUp.isDone() && !hasEnded();
    }

    void handOff() {
        if (demander.started().isDone() && !handingOff) {
            handingOff = true;
            demander.handoff(handoff);
        }
    }

    boolean metShortDisk() {
        return metShortDisk;
    }

    boolean hasEnded() {
        return demander.completion().isDone();
    }

    /** Returns why the transfer failed by itself, or null. */
    Throwable failure() {
        return demander.completion().handle((done, failure) -> failure).getNow(null);
    }

    void close() {
        demander.close();
        supplier.close();
    }

    /** A node that has crashed must tell no one of what it goes on to do. */
    private record UntilCrash(Transport link, Node node) implements Transport {
        @Override
        public void send(ByteBuffer bytes) {
            if (!node.hasCrashed()) {
                link.send(bytes);
            }
        }

        @Override
        public void lend(ByteBuffer bytes) {
            send(bytes);
        }

        @Override
        public void close() {
            link.close();
        }
    }
}
