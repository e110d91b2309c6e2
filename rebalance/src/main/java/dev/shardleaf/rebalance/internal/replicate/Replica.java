package dev.shardleaf.rebalance.internal.replicate;

import dev.shardleaf.internal.transfer.CopyGroup;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.demand.Demander;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * This node's copy of one partition number, or its lack of one: whom it is bound to, and whom it follows.
 *
 * <p>A node is bound to one owner, under one assignment, and then never to an earlier assignment. It confirms the writes of that owner
 * alone. So what it reports when it is bound has every write that it has confirmed or will confirm to any earlier owner.
 */
final class Replica {
    private static final long FIRST_RETRY_NANOS = 50_000_000;
    private static final long MAX_RETRY_NANOS = 3_200_000_000L;

    final int partition;
    final CopyGroup copy;

    /** The node that takes writes, as far as this one knows. Any thread may read it. */
    volatile @Nullable InetSocketAddress owner;

    private long boundUnder = -1;
    private @Nullable InetSocketAddress boundTo;
    private @Nullable Order lastOrder;
    private Report.Kind withoutCopy;
    private int generation;
    private @Nullable Peer source;
    private Mode mode = Mode.MIRROR;
    private boolean confirms;
    private boolean hasPulled;
    private long pullAt;
    private long retryNanos = FIRST_RETRY_NANOS;

    /** Stops the copy's writers: until an assignment says otherwise, another node may be the owner. */
    Replica(List<TransferTable> tables, int partition, Runnable onChange) {
        this.partition = partition;
        copy = new CopyGroup(tables, partition);
        withoutCopy = copy.wasDropped() ? Report.Kind.ELSEWHERE : Report.Kind.NOTHING;
        if (copy.dropIfUntouched()) {
            withoutCopy = Report.Kind.READY_TO_START;
        }
        copy.seal();
        copy.attach(onChange);
    }

    Report report() {
        return copy.isComplete()
                ? new Report(Report.Kind.COPY, generation, copy.stands())
                : new Report(withoutCopy, generation, List.of());
    }

    boolean isBoundTo(InetSocketAddress node, long number) {
        return number == boundUnder && node.equals(boundTo);
    }

    /** Returns whether a node may bind this one, which itself has the assignment of number {@code latest}. */
    boolean mayBind(InetSocketAddress node, long number, long latest) {
        return isBoundTo(node, number) || (number > boundUnder && number >= latest);
    }

    /** Binds this node. It goes on following if its source is that very node, which has all that it gets. */
    void bind(InetSocketAddress node, long number) {
        if (!node.equals(boundTo)) {
            pullAt = 0;
            owner = null;
            confirm(false);
        }
        boundTo = node;
        boundUnder = number;
        generation = Math.max(generation, Terms.generationAfter(copy.lastTerm(), number));
        lastOrder = null;
    }

    /** Takes an order of the peer that it has just been bound to. */
    void obey(Peer peer, Order order, boolean hasLaterAssignment) {
        lastOrder = order;
        copy.seal();
        if (order.isAnswered()) {
            if (source != peer || !isPulling()) {
                stopFollowing();
            }
            if (order == Order.LOST) {
                owner = null;
                noteExists();
            }
            return;
        }
        owner = peer.address;
        noteExists();
        if (order == Order.DROP && !hasLaterAssignment) {
            stopFollowing();
            if (!copy.isEvicted()) {
                copy.drop();
            }
        } else if (order == Order.FOLLOW || copy.isComplete()) {
            follow(peer, Mode.MIRROR);
            confirm(true);
        } else {
            stopFollowing();
        }
    }

    void noteExists() {
        withoutCopy = Report.Kind.ELSEWHERE;
    }

    /** Takes back an {@code own()} of the host's. */
    void disown() {
        copy.seal();
        if (lastOrder == Order.DROP) {
            copy.drop();
        }
    }

    boolean wasToldOfConflict() {
        return lastOrder == Order.UNRELATED;
    }

    /** Returns whether the last order came under this assignment or a later one, and has been carried out. */
    boolean hasObeyed(long number) {
        return boundUnder >= number
                && (lastOrder == Order.FOLLOW ? isFollowing() : lastOrder == Order.DROP && copy.isEvicted());
    }

    boolean wasToldOfLoss() {
        return lastOrder == Order.LOST;
    }

    /** Follows a peer from now on, and confirms nothing to it unless it did so before. */
    void follow(Peer peer, Mode newMode) {
        if (source != peer || mode != newMode) {
            stopFollowing();
            source = peer;
            mode = newMode;
            hasPulled = false;
        }
    }

    void stopFollowing() {
        Demander demander = demander();
        if (demander != null) {
            demander.release(partition);
        }
        source = null;
        confirms = false;
    }

    /** Stops a pull that no owner has ordered. */
    void stopUnlessOrdered() {
        if (!confirms) {
            stopFollowing();
        }
    }

    @Nullable
    Peer source() {
        return source;
    }

    Mode mode() {
        return mode;
    }

    /** Returns whether a pull is to start now. Those that fail are tried ever more rarely. */
    boolean startsPull(long now) {
        Demander demander = demander();
        if (demander != null) {
            demander.releaseIfDetached(partition);
        }
        if (isFollowing()) {
            pullAt = 0;
            retryNanos = FIRST_RETRY_NANOS;
        }
        if (source == null || !source.isUp() || isPulling() || now < pullAt) {
            return false;
        }
        hasPulled = true;
        pullAt = now + retryNanos;
        retryNanos = Math.min(2 * retryNanos, MAX_RETRY_NANOS);
        return true;
    }

    void pullHasStarted() {
        confirm(confirms);
    }

    /** Returns whether a pull has started and ended. */
    boolean pullHasFailed() {
        return source != null && (!source.isUp() || (hasPulled && !isPulling()));
    }

    boolean isFollowing() {
        Demander demander = demander();
        return demander != null && demander.isFollowing(partition);
    }

    private boolean isPulling() {
        Demander demander = demander();
        return demander != null && demander.isPulling(partition);
    }

    private void confirm(boolean toSource) {
        confirms = toSource;
        Demander demander = demander();
        if (demander != null) {
            demander.confirm(partition, toSource);
        }
    }

    private @Nullable Demander demander() {
        return source == null ? null : source.demander();
    }
}
