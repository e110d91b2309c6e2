package dev.shardleaf.rebalance.internal.replicate;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.transport.Handshakes;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The other nodes, and one link to each. Either side dials. If both do at once, the link from the lesser address stays. */
final class Peers {
    private static final long REDIAL_NANOS = 100_000_000;

    /** Beside one for each peer, since they may all call at once. */
    private static final int SPARE_HANDSHAKES = 128;

    private final ReplicatorSettings settings;
    private final Supplier supplier;
    private final Scheduler scheduler;
    private final Map<InetSocketAddress, Peer> byAddress = new LinkedHashMap<>();
    private final Handshakes handshakes;

    Peers(ReplicatorSettings settings, Supplier supplier, Scheduler scheduler) {
        this.settings = settings;
        this.supplier = supplier;
        this.scheduler = scheduler;
        handshakes = new Handshakes(settings.timeoutMillis());
    }

    /** Returns the members, and the others that may yet be reached. */
    Collection<Peer> all() {
        return byAddress.values();
    }

    Peer at(InetSocketAddress address) {
        return byAddress.computeIfAbsent(address, Peer::new);
    }

    void setMembers(Set<InetSocketAddress> members) {
        members.stream().filter(member -> !member.equals(settings.self())).forEach(this::at);
        all().forEach(peer -> peer.isMember = members.contains(peer.address));
        all().removeIf(peer -> !peer.isMember && !peer.isUp() && !peer.trouble.isEmpty() && peer.dialling == null);
    }

    void accepted(PeerLink link) {
        handshakes.add(link, byAddress.size() + SPARE_HANDSHAKES);
    }

    /** Makes a link that has proved itself the peer's, or throws if the peer has a better one. */
    Peer join(PeerLink link, InetSocketAddress address) {
        Peer peer = at(address);
        PeerLink old = peer.link();
        if (old != null) {
            boolean isSelfLesser = NodeOrder.BY_ADDRESS.compare(settings.self(), address) < 0;
            if (old.dialled != link.dialled && old.dialled == isSelfLesser) {
                throw WireException.damage("the two nodes have a link already");
            }
            old.end(new Goodbye(true, "a newer link has taken its place"));
            byAddress.put(address, peer);
        }
        if (peer.dialling == link) {
            peer.dialling = null;
        }
        peer.connect(link, supplier);
        return peer;
    }

    /** Returns the peer whose link this was, if it was one's. */
    @Nullable
    Peer ended(PeerLink link, Goodbye why) {
        Peer peer = link.peer;
        if (peer == null) {
            return null;
        }
        boolean wasUp = peer.link() == link;
        if (wasUp) {
            peer.disconnect(why);
        } else if (peer.dialling == link) {
            peer.dialling = null;
        }
        if (!peer.isUp()) {
            peer.dialAt = scheduler.nanos() + REDIAL_NANOS;
            if (!why.retryable() && !why.reason().equals(peer.trouble)) {
                Alerts.TRANSFER.warn(
                        "The replicator has no link to %s, and will keep trying: %s".formatted(peer, why.sentence()));
            }
            peer.trouble = why.reason();
            if (!peer.isMember && peer.dialling == null) {
                byAddress.remove(peer.address, peer);
            }
        }
        return wasUp ? peer : null;
    }

    /** Dials the peers that have no link, and tends the links. */
    void tend(long now, Function<Peer, PeerLink> dial) {
        handshakes.expire(now);
        for (Peer peer : List.copyOf(all())) {
            PeerLink link = peer.link();
            if (link != null) {
                link.tend(now);
            }
            if (peer.dialling != null) {
                peer.dialling.tend(now);
            } else if (link == null && now >= peer.dialAt) {
                peer.dialling = dial.apply(peer);
            }
        }
    }

    void close() {
        Goodbye closed = new Goodbye(true, "the replicator was closed");
        handshakes.endAll(closed);
        List<PeerLink> links = new ArrayList<>();
        all().forEach(peer ->
                Stream.of(peer.link(), peer.dialling).filter(Objects::nonNull).forEach(links::add));
        links.forEach(link -> link.end(closed));
    }
}
