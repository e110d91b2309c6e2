package dev.shardleaf.rebalance.internal.replicate;

import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.rebalance.TransferException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One partition number on this node: its {@link Replica}, its {@link Lead} if it is assigned here, and the writes that wait. */
final class Seat {
    private record Waiter(List<Stand> stands, long deadline, CompletableFuture<Void> replicated) {}

    private static final long NEVER_GOOD = -1;

    final Replica replica;

    /** Under the latest assignment that made this node the owner, until another node takes over. */
    private @Nullable Lead lead;

    /** That of this lead or an earlier one, for as long as the writers have not been stopped. */
    private @Nullable Tenure tenure;

    private int assignedBackups;

    private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
    private final ReplicatorSettings settings;
    private final AtomicLong interruptions = new AtomicLong();

    Seat(Replica replica, ReplicatorSettings settings) {
        this.replica = replica;
        this.settings = settings;
    }

    @Nullable
    Lead lead() {
        return lead;
    }

    /** Takes a new assignment, with its lead if this node is to be the owner. An owner goes on until its successor claims. */
    void assign(@Nullable Lead next, int backups) {
        assignedBackups = backups;
        if (next != null || tenure == null || (lead != null && lead.tenure() == null)) {
            lead = next;
        }
        replica.stopUnlessOrdered();
    }

    /** Carries out a peer's order, and returns whether it did. */
    boolean obey(Peer peer, long number, Order order, long latest) {
        if (order == Order.ASK) {
            return true;
        }
        boolean isRival = lead != null && lead.number == number;
        if (isRival || !replica.mayBind(peer.address, number, latest)) {
            return false;
        }
        replica.bind(peer.address, number);
        replica.obey(peer, order, latest > number);
        if (lead != null && lead.number < number) {
            lead = null;
        }
        endTenure();
        return true;
    }

    void tend(Collection<Peer> peers, long now) {
        if (tenure != null && !replica.copy.isOwning()) {
            replica.owner = null;
            endTenure();
        } else if (tenure == null && replica.copy.isOwning()) {
            replica.disown();
        }
        if (lead != null && !replica.mayBind(settings.self(), lead.number, lead.number)) {
            lead = null;
        }
        if (lead != null) {
            lead.tend(peers, now);
            tenure = lead.tenure() != null ? lead.tenure() : tenure;
        }
    }

    /** Returns whether this node has done its part under an assignment. */
    boolean isSettled(long number) {
        return lead != null ? lead.number == number && lead.isSettled() : replica.hasObeyed(number);
    }

    /** Returns whether it has steps of its own to take under an assignment. Otherwise only an order or a change of state moves it. */
    boolean isBusy(long number) {
        return (lead != null || replica.source() != null) && !isSettled(number);
    }

    boolean hasConflict() {
        return lead != null ? lead.isOwnCopyUnrelated() : replica.wasToldOfConflict();
    }

    boolean isLost() {
        return lead != null ? lead.isLost() : replica.wasToldOfLoss();
    }

    /** Returns a number that is good until this node stops being the owner, or never if the calling thread has lost a write. Any thread may ask. */
    long ticket() {
        long ticket = interruptions.get();
        return replica.copy.hasKeptWrites() ? ticket : NEVER_GOOD;
    }

    /** Completes the future once all that the partition has now is replicated, provided that the ticket is still good. */
    void await(long ticket, CompletableFuture<Void> replicated, long now) {
        if (tenure == null || !replica.copy.isOwning() || ticket != interruptions.get()) {
            replicated.completeExceptionally(notOwned());
        } else {
            waiters.addLast(new Waiter(replica.copy.stands(), now + settings.timeoutNanos(), replicated));
        }
    }

    /** Answers the waiters whose time has come, and returns whether any are left. */
    boolean answer(long now) {
        while (tenure != null && !waiters.isEmpty()) {
            Waiter first = waiters.getFirst();
            if (!replica.copy.isOwning()) {
                endTenure();
            } else if (tenure.isReplicated(first.stands(), assignedBackups)) {
                waiters.removeFirst().replicated().complete(null);
            } else if (now >= first.deadline()) {
                waiters.removeFirst()
                        .replicated()
                        .completeExceptionally(new TimeoutException(
                                "The backups of partition %d have not confirmed the write in %d ms."
                                        .formatted(replica.partition, settings.timeoutMillis())));
            } else {
                return true;
            }
        }
        return false;
    }

    void endTenure() {
        interruptions.incrementAndGet();
        tenure = null;
        while (!waiters.isEmpty()) {
            waiters.removeFirst().replicated().completeExceptionally(notOwned());
        }
    }

    private TransferException notOwned() {
        return new TransferException(
                "This node does not own partition %d, or has not throughout, so the write may be lost. Repeat it on the owner."
                        .formatted(replica.partition));
    }
}
