package dev.shardleaf.rebalance.internal.replicate;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferTable;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This node's part as the assigned owner of one partition, under one assignment.
 *
 * <ol>
 *   <li>It asks every node what it holds, and follows the newest copy, while the old owner goes on.
 *   <li>It claims the partition. Every member, and every other node that can be reached, is then {@linkplain Replica bound} to it: the
 *       old owner is sealed, and nothing more is confirmed.
 *   <li>It catches up with the newest of those copies, which has every acknowledged write, and promotes its own.
 *   <li>It has the backups follow, and then the copies that are not wanted dropped.
 * </ol>
 *
 * A handoff and a failover are thus the same steps. A lead only ever says what it wants of each peer now, so a lost message costs nothing.
 */
final class Lead {
    private enum Stage {
        ASKING,
        CLAIMING,
        LOST,
        OWNING
    }

    /** A node that leaves may have the only copy, and be unknown here until it calls. */
    private static final long GRACE_NANOS = 500_000_000;

    final long number;

    private final Replica replica;
    private final InetSocketAddress self;
    private final List<Peer> backups;
    private final List<TransferTable> tables;
    private final Map<Peer, Order> sent = new HashMap<>();
    private final Map<Peer, Report> reports = new LinkedHashMap<>();
    private final Set<Peer> conflicting = new HashSet<>();
    private final long graceEndsAt;
    private Stage stage = Stage.ASKING;
    private boolean mayStartEmpty;
    private boolean isOwnCopyUnrelated;
    private boolean hasNews;
    private long askAgainAt;
    private @Nullable Tenure tenure;

    Lead(
            Replica replica,
            long number,
            InetSocketAddress self,
            List<Peer> backups,
            List<TransferTable> tables,
            long now) {
        this.replica = replica;
        this.number = number;
        this.self = self;
        this.backups = backups;
        this.tables = tables;
        graceEndsAt = now + GRACE_NANOS;
    }

    /** Returns its time as the owner, once that has begun. */
    @Nullable
    Tenure tenure() {
        return tenure;
    }

    boolean isLost() {
        return stage == Stage.LOST;
    }

    /** Returns whether the copy here has nothing to do with the one that was chosen. */
    boolean isOwnCopyUnrelated() {
        return isOwnCopyUnrelated;
    }

    boolean isSettled() {
        return tenure != null && tenure.needsNoStandIn() && conflicting.isEmpty();
    }

    void startEmpty() {
        mayStartEmpty = true;
    }

    void reported(Peer peer, Order order, Report report) {
        if (stage == Stage.ASKING || order != Order.ASK) {
            reports.put(peer, report);
            hasNews = true;
        }
    }

    /** Forgets what a peer has said and heard, since its link has ended. */
    void forget(Peer peer) {
        sent.remove(peer);
        reports.remove(peer);
        conflicting.remove(peer);
    }

    /** Takes the next step that it can. It may, since this node is bound to no later assignment. */
    void tend(Collection<Peer> peers, long now) {
        if (stage == Stage.ASKING) {
            ask(peers, now);
        }
        if (stage == Stage.CLAIMING || stage == Stage.LOST) {
            decide(peers, now);
        } else if (tenure != null) {
            lead(tenure, now);
        }
        for (Peer peer : peers) {
            PeerLink link = peer.link();
            Order order = orderFor(peer);
            if (link != null && sent.put(peer, order) != order) {
                link.order(number, order, replica.partition);
            }
        }
    }

    /** The old owner is left alone until the copy here is whole, so a node that has no room for it stops no writer. */
    private void ask(Collection<Peer> peers, long now) {
        if (replica.copy.isOwning() || replica.isFollowing()) {
            claim();
        } else if (replica.pullHasFailed()) {
            startOver();
        } else if (replica.source() == null && haveAllReported(peers)) {
            Report own = replica.report();
            Peer newest = holderOfNewest(own);
            if (newest != null && own.givesWayTo(requireNonNull(reports.get(newest)))) {
                replica.follow(newest, Mode.MIRROR);
            } else if (own.isCopy() || now >= graceEndsAt) {
                claim();
            }
        }
    }

    /** Gives up a pull that has failed. What the peers hold may have changed. */
    private void startOver() {
        replica.stopFollowing();
        sent.clear();
        reports.clear();
    }

    private void claim() {
        stage = Stage.CLAIMING;
        tenure = null;
        conflicting.clear();
        sent.clear();
        reports.clear();
        replica.bind(self, number);
    }

    private void decide(Collection<Peer> peers, long now) {
        if (replica.pullHasFailed()) {
            startOver();
        }
        if (!haveAllReported(peers)) {
            return;
        }
        if (replica.source() != null && !replica.isFollowing() && isCopy(replica.source())) {
            return; // It has no whole copy to compare until that pull has ended.
        }
        Report own = replica.report();
        Peer newest = holderOfNewest(own);
        isOwnCopyUnrelated = newest != null && own.conflictsWith(requireNonNull(reports.get(newest)));
        if (newest != null) {
            stage = Stage.CLAIMING;
            replica.copy.seal();
            if (!isOwnCopyUnrelated) {
                replica.follow(
                        newest, own.givesWayTo(requireNonNull(reports.get(newest))) ? Mode.MIRROR : Mode.OVERRULE);
            }
        } else if (own.isCopy() || mayStartEmpty || (now >= graceEndsAt && isNew(own))) {
            promote(own);
        } else if (now >= graceEndsAt) {
            replica.stopFollowing();
            stage = Stage.LOST;
            replica.noteExists();
            askAgain(now, peer -> true);
        }
    }

    private void promote(Report own) {
        replica.stopFollowing();
        List<Report> all = with(own);
        long lastTerm = all.stream().mapToLong(Report::term).max().orElseThrow();
        int generation = all.stream().mapToInt(Report::generation).max().orElseThrow();
        replica.copy.promote(Math.max(lastTerm + 1, Terms.of(generation, number)));
        replica.noteExists();
        replica.owner = self;
        stage = Stage.OWNING;
        noteConflicts(replica.report());
        tenure = new Tenure(
                replica,
                tables,
                backups,
                reports.keySet().stream()
                        .filter(peer -> isCopy(peer) || backups.contains(peer))
                        .toList());
    }

    /** A copy that turns up late may be the better one, and the host may have taken this one away. */
    private void lead(Tenure current, long now) {
        if (!replica.copy.isOwning() || (hasNews && holderOfNewest(replica.report()) != null)) {
            claim();
            return;
        }
        if (hasNews) {
            noteConflicts(replica.report());
        }
        askAgain(now, conflicting::contains);
        current.review();
    }

    private void noteConflicts(Report own) {
        hasNews = false;
        conflicting.clear();
        reports.forEach((peer, report) -> {
            if (report.conflictsWith(own)) {
                conflicting.add(peer);
            }
        });
    }

    private Order orderFor(Peer peer) {
        Report report = reports.get(peer);
        if (tenure == null || report == null) {
            return stage == Stage.ASKING ? Order.ASK : stage == Stage.LOST ? Order.LOST : Order.CLAIM;
        }
        if (conflicting.contains(peer)) {
            return Order.UNRELATED;
        }
        return backups.contains(peer) ? Order.FOLLOW : tenure.needsNoStandIn() ? Order.DROP : Order.KEEP;
    }

    /** Has some peers report again, now and then. Their old reports stand until they have. */
    private void askAgain(long now, Predicate<Peer> whom) {
        if (now >= askAgainAt) {
            askAgainAt = now + GRACE_NANOS;
            reports.keySet().stream().filter(whom).forEach(sent::remove);
        }
    }

    private boolean haveAllReported(Collection<Peer> peers) {
        return reports.keySet().containsAll(peers);
    }

    private boolean isCopy(Peer peer) {
        return reports.containsKey(peer) && reports.get(peer).isCopy();
    }

    /** Returns the peer that has a newer copy than this node, if any has. */
    private @Nullable Peer holderOfNewest(Report own) {
        Report newest = Report.newest(with(own));
        return newest == null || newest.equals(own)
                ? null
                : reports.entrySet().stream()
                        .filter(entry -> entry.getValue().equals(newest))
                        .findFirst()
                        .orElseThrow()
                        .getKey();
    }

    /** Returns whether this is a new cluster's partition, and not one that has lost its copies. */
    private boolean isNew(Report own) {
        List<Report.Kind> kinds = with(own).stream().map(Report::kind).toList();
        return kinds.contains(Report.Kind.READY_TO_START) && !kinds.contains(Report.Kind.ELSEWHERE);
    }

    private List<Report> with(Report own) {
        return Stream.concat(Stream.of(own), reports.values().stream()).toList();
    }
}
