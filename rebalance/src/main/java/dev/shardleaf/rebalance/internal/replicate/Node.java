package dev.shardleaf.rebalance.internal.replicate;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.ReplicatorProgress;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.supply.SupplierSettings;
import dev.shardleaf.rebalance.internal.transport.Acceptor;
import dev.shardleaf.rebalance.internal.transport.ByteReceiver;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Machine;
import dev.shardleaf.rebalance.internal.transport.Reasons;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One node of a replicated cluster. Only the methods that say so may be called from another thread than the machine's. */
public final class Node implements Machine, Acceptor, PeerLink.Listener {
    private static final long BUSY_TICK_NANOS = 5_000_000;
    private static final long IDLE_TICK_NANOS = 100_000_000;
    private static final long QUIET_NANOS = 10_000_000_000L;

    private record Write(int partition, long ticket, CompletableFuture<Void> replicated) {}

    private final TransferStore store;
    private final List<TransferTable> tables;
    private final ReplicatorSettings settings;
    private final Scheduler scheduler;
    private final Function<InetSocketAddress, Dialer> dialers;
    private final Supplier supplier;
    private final Peers peers;
    private final List<Seat> seats = new ArrayList<>();
    private final Queue<Write> writes = new ConcurrentLinkedQueue<>();
    private final Set<Seat> waiting = new LinkedHashSet<>();
    private final List<CompletableFuture<Void>> awaitingSettled = new ArrayList<>();
    private final BitSet settledSeats = new BitSet();

    /** The seats that the next tick tends: those that are busy or have had news. So an idle node does nothing for each partition. */
    private final BitSet dueSeats = new BitSet();

    /** The partitions whose state some thread has changed since the last tick. */
    private final Queue<Integer> changedStates = new ConcurrentLinkedQueue<>();

    private long number = -1;
    private long tickAt;
    private long quietUntil;
    private volatile Status status;
    private volatile boolean closed;

    /** Stops the writers of every partition. */
    public Node(
            TransferStore store,
            List<TransferTable> tables,
            ReplicatorSettings settings,
            Scheduler scheduler,
            Function<InetSocketAddress, Dialer> dialers,
            ChunkPool chunks) {
        this.store = store;
        this.tables = tables;
        this.settings = settings;
        this.scheduler = scheduler;
        this.dialers = dialers;
        SupplierSettings overLinks = new SupplierSettings(
                Token.NONE, settings.timeoutMillis(), settings.maxBacklogBytes(), Integer.MAX_VALUE);
        supplier = new Supplier(store, overLinks, scheduler, chunks);
        peers = new Peers(settings, supplier, scheduler);
        for (int partition = 0; partition < tables.get(0).partitionCount(); partition++) {
            Integer changed = partition;
            seats.add(new Seat(new Replica(tables, partition, () -> changedStates.add(changed)), settings));
        }
        status = Status.atStart(seats.size());
    }

    /** Takes an assignment, with each partition's owner and backups, unless it has had a later one. */
    public void assign(long next, Set<InetSocketAddress> members, List<List<InetSocketAddress>> holders) {
        if (next <= number || closed) {
            return;
        }
        number = next;
        peers.setMembers(members);
        for (Seat seat : seats) {
            List<InetSocketAddress> nodes = holders.get(seat.replica.partition);
            seat.assign(
                    nodes.get(0).equals(settings.self()) ? newLead(seat, nodes.subList(1, nodes.size())) : null,
                    nodes.size() - 1);
        }
        tendAllSoon();
    }

    private Lead newLead(Seat seat, List<InetSocketAddress> backups) {
        return new Lead(
                seat.replica,
                number,
                settings.self(),
                backups.stream().map(peers::at).toList(),
                tables,
                scheduler.nanos());
    }

    /** Starts a lost partition that is assigned to this node with no rows. It leaves any other alone. */
    public void startEmpty(int partition) {
        Lead lead = seats.get(partition).lead();
        if (lead != null && lead.isLost()) {
            lead.startEmpty();
            tendSoon(partition);
        }
    }

    public void awaitSettled(CompletableFuture<Void> settled) {
        if (closed) {
            settled.completeExceptionally(closedException());
        }
        awaitingSettled.add(settled);
        tickSoon();
    }

    /** Waits for the writes of the calling thread, which may be any. */
    public CompletableFuture<Void> replicated(int partition) {
        long ticket = seats.get(partition).ticket();
        CompletableFuture<Void> replicated = new CompletableFuture<>();
        writes.add(new Write(partition, ticket, replicated));
        scheduler.wake();
        if (closed) {
            refuseWrites();
        }
        return replicated;
    }

    /** Any thread may ask. */
    public @Nullable InetSocketAddress ownerOf(int partition) {
        return seats.get(partition).replica.owner;
    }

    /** Any thread may ask. */
    public ReplicatorProgress progress() {
        return status;
    }

    @Override
    public ByteReceiver accept(Transport transport) {
        PeerLink link = PeerLink.accept(this, settings, tables, scheduler, transport);
        peers.accepted(link);
        return link.streams;
    }

    @Override
    public Peer joined(PeerLink link, InetSocketAddress address) {
        if (number < 0 || closed) {
            // A node that has restarted does not know whom it was bound to, but that was under no later assignment than
            // its next.
            throw WireException.damage("the node has no assignment yet");
        }
        tendAllSoon();
        return peers.join(link, address);
    }

    @Override
    public void ordered(Peer peer, long under, Order order, int partition) {
        Seat seat = seats.get(partition);
        if (seat.obey(peer, under, order, number) && order.isAnswered()) {
            requireNonNull(peer.link()).report(under, order, partition, seat.replica.report());
        }
        tendSoon(partition);
    }

    @Override
    public void reported(Peer peer, long under, Order order, int partition, Report report) {
        Lead lead = seats.get(partition).lead();
        if (lead != null && lead.number == under) {
            lead.reported(peer, order, report);
            tendSoon(partition);
        }
    }

    @Override
    public void ended(PeerLink link, Goodbye why) {
        Peer peer = peers.ended(link, why);
        if (peer == null) {
            return;
        }
        for (Seat seat : seats) {
            Lead lead = seat.lead();
            if (lead != null) {
                lead.forget(peer);
            }
        }
        tendAllSoon();
    }

    @Override
    public long poll() {
        if (closed || closeIfTablesAreGone()) {
            return IDLE_TICK_NANOS;
        }
        long now = scheduler.nanos();
        try {
            answerWrites(now);
            if (now >= tickAt) {
                tick(now);
            }
        } catch (RuntimeException e) {
            complain(e);
            tickAt = now + IDLE_TICK_NANOS;
        }
        long delay = Math.min(tickAt - now, supplier.poll());
        for (Peer peer : peers.all()) {
            Demander demander = peer.demander();
            delay = demander == null ? delay : Math.min(delay, demander.poll());
        }
        return Math.max(0, delay);
    }

    private boolean closeIfTablesAreGone() {
        try {
            tables.forEach(TransferTable::checkOpen);
            return false;
        } catch (IllegalStateException e) {
            Alerts.TRANSFER.warn("The replicator has closed itself. " + e.getMessage());
            close();
            return true;
        }
    }

    private void answerWrites(long now) {
        for (Write write = writes.poll(); write != null; write = writes.poll()) {
            Seat seat = seats.get(write.partition());
            try {
                seat.await(write.ticket(), write.replicated(), now);
                waiting.add(seat);
            } catch (RuntimeException e) {
                write.replicated().completeExceptionally(e);
            }
        }
        waiting.removeIf(seat -> !seat.answer(now));
    }

    private void tick(long now) {
        for (Integer partition = changedStates.poll(); partition != null; partition = changedStates.poll()) {
            dueSeats.set(partition);
        }
        List<Seat> due = dueSeats.stream().mapToObj(seats::get).toList();
        due.forEach(seat -> tend(seat, now));
        Status next = status.after(number, settledSeats.cardinality(), due);
        next.logNewsSince(status);
        status = next;
        if (next.isSettled()) {
            awaitingSettled.forEach(settled -> settled.complete(null));
        }
        awaitingSettled.removeIf(CompletableFuture::isDone);
        peers.tend(now, peer -> PeerLink.dial(this, settings, tables, scheduler, peer, dialers.apply(peer.address)));
        tickAt = now + Math.min(dueSeats.isEmpty() ? IDLE_TICK_NANOS : BUSY_TICK_NANOS, settings.timeoutNanos() / 16);
        startPulls(due, now);
    }

    private void tend(Seat seat, long now) {
        try {
            seat.tend(peers.all(), now);
            dueSeats.set(seat.replica.partition, seat.isBusy(number));
        } catch (ShardleafException e) {
            complain(e);
        }
        settledSeats.set(seat.replica.partition, seat.isSettled(number));
    }

    /** Those from one peer start together, which in a directory takes one sync. */
    private void startPulls(List<Seat> tended, long now) {
        record From(Peer peer, Mode mode) {}
        Map<From, BitSet> due = new LinkedHashMap<>();
        for (Seat seat : tended) {
            if (seat.replica.startsPull(now)) {
                From from = new From(requireNonNull(seat.replica.source()), seat.replica.mode());
                due.computeIfAbsent(from, unused -> new BitSet()).set(seat.replica.partition);
            }
        }
        due.forEach((from, partitions) -> {
            if (!pull(from.peer(), partitions, from.mode()) && partitions.cardinality() > 1) {
                partitions.stream().forEach(partition -> {
                    BitSet one = new BitSet();
                    one.set(partition);
                    pull(from.peer(), one, from.mode());
                });
            }
        });
    }

    /** Returns false if one of the partitions cannot be opened, and so none was. */
    private boolean pull(Peer peer, BitSet partitions, Mode mode) {
        try {
            peer.demander(this::newDemander).pull(partitions, mode);
        } catch (ShardleafException e) {
            complain(e);
            return false;
        }
        partitions.stream().forEach(partition -> seats.get(partition).replica.pullHasStarted());
        return true;
    }

    private Demander newDemander(Dialer dialer) {
        DemanderSettings following = new DemanderSettings(
                ThreadLocalRandom.current().nextLong(),
                tables.stream().map(TransferTable::name).toList(),
                new BitSet(),
                true,
                Mode.MIRROR,
                Long.MAX_VALUE,
                settings.timeoutMillis(),
                Token.NONE,
                null,
                Integer.MAX_VALUE);
        return Demander.openEnded(store, tables, following, dialer, scheduler, this::tendAllSoon);
    }

    private void tendSoon(int partition) {
        dueSeats.set(partition);
        tickSoon();
    }

    private void tendAllSoon() {
        dueSeats.set(0, seats.size());
        tickSoon();
    }

    private void tickSoon() {
        tickAt = 0;
        scheduler.wake();
    }

    private void complain(RuntimeException cause) {
        if (scheduler.nanos() >= quietUntil) {
            quietUntil = scheduler.nanos() + QUIET_NANOS;
            Alerts.TRANSFER.warn(
                    "The replicator could not take a step, and will keep trying: " + Reasons.of(cause), cause);
        }
    }

    /** Stops the writers, since no backup would have their writes. */
    @Override
    public void close() {
        closed = true;
        try {
            seats.forEach(seat -> seat.replica.copy.seal());
        } catch (IllegalStateException storeIsClosed) {
            // Then no one can write.
        }
        peers.close();
        supplier.close();
        for (Seat seat : seats) {
            seat.replica.owner = null;
            seat.replica.copy.detach();
            seat.endTenure();
        }
        refuseWrites();
        awaitingSettled.forEach(settled -> settled.completeExceptionally(closedException()));
    }

    private void refuseWrites() {
        for (Write write = writes.poll(); write != null; write = writes.poll()) {
            write.replicated().completeExceptionally(closedException());
        }
    }

    public static IllegalStateException closedException() {
        return new IllegalStateException("The replicator is closed.");
    }
}
